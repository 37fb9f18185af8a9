import {
  constructFromEvents,
  EVENT_ID,
  type Event,
  FAILSAFE_SCHEMA,
  getScalarValue,
  mergeTag,
  nullCoreTag,
  parseEvents,
  YAMLException,
} from "js-yaml";
import { limits } from "../../limits.js";
import type { Path } from "../schema/relations.js";
import { flaw } from "../wording.js";
import { fileError, tooMany } from "./file.js";

export interface YamlDocument {
  /** Every scalar but null is the text as typed, so that an id such as 007 or 1e3 stays what it is. */
  value: unknown;
  /** The line of the value at a path, or of the nearest value around it. */
  lineOf(path: Path): number;
}

/** Where a value starts in the source, and where the values in it do. */
interface Place {
  offset: number;
  inside?: Map<PropertyKey, Place>;
}

const schema = FAILSAFE_SCHEMA.withTags(nullCoreTag, mergeTag);

const commonTypos: [pattern: RegExp, advice: string][] = [
  [/^```/, "remove the ``` lines around the text"],
  [/^\s*\/\//, "a comment starts with #, not //"],
  [/^[\s-]*\w+：/, 'a key is followed by a full-width colon: type ": "'],
  [/(^[ -]*|:)[\u00a0\u3000]/, "a no-break or full-width space stands where a plain one should"],
  [/^[\s-]*\w+:\S/, "a colon needs a space after it"],
];

/** Reads YAML, and so JSON too, which gains line numbers, long ids and a check for duplicate keys. */
export function readYaml(source: string, file: string): YamlDocument {
  // Parsing takes a few hundred bytes for each value, so a file with far too many is refused unparsed.
  if (separatorsIn(source) > 2 * limits.tableValues) throw tooMany(file, limits.tableValues, "values");
  try {
    const events = parseEvents(source, { maxDepth: limits.nesting });
    const documents = constructFromEvents(events, {
      source,
      schema,
      maxAliases: limits.yamlAliases,
      maxTotalMergeKeys: limits.tableValues,
    }).filter((document) => document !== null && document !== "");
    if (documents.length === 0) throw fileError(file, flaw("is empty", "missing"));
    if (documents.length > 1)
      throw fileError(file, flaw("has several YAML documents, separated by ---; keep one", "bad_yaml"));
    let findLine: YamlDocument["lineOf"] | undefined;
    return {
      value: documents[0],
      lineOf(path) {
        // Only a table with problems pays for this.
        findLine ??= lineFinder(source, events);
        return findLine(path);
      },
    };
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    // The library's own message quotes the lines around, which may hold a secret.
    throw fileError(
      file,
      flaw(plainReason(error.reason) + likelyCause(source, error.mark?.line ?? 0), "bad_yaml"),
      error.mark && error.mark.line + 1,
    );
  }
}

/** Estimates the size of a file without parsing it: each value has one or two separators. */
function separatorsIn(source: string): number {
  const separator = /[,[{]|[-:?]\s/g;
  let count = 0;
  while (separator.test(source)) count++;
  return count;
}

/** The parser often stops one line after the typo, and says only what it expected. */
function likelyCause(source: string, line: number): string {
  const near = source
    .split(/\r\n?|\n/, line + 1)
    .slice(-2)
    .map((text) => text.slice(0, limits.urlLength));
  const typo = commonTypos.find(([pattern]) => near.some((text) => pattern.test(text)));
  return typo ? `; ${typo[1]}` : "";
}

function plainReason(reason: string): string {
  if (reason.includes("maxDepth")) return `is nested more than ${limits.nesting} deep`;
  if (reason.includes("maxAliases")) return `has more than ${limits.yamlAliases} aliases`;
  if (reason.includes("maxTotalMergeKeys")) return `merges more than ${limits.tableValues} keys`;
  if (reason.includes("duplicated mapping key")) return "duplicate key: it is given twice in one mapping";
  return `syntax error: ${reason.slice(0, 120).replace(/\p{C}/gu, "")}`;
}

function lineFinder(source: string, events: Event[]): YamlDocument["lineOf"] {
  const root = placesOf(source, events);
  const lines = new Uint32Array(source.length + 1);
  for (let at = 0, line = 1; at <= source.length; at++) {
    lines[at] = line;
    if (source[at] === "\n" || (source[at] === "\r" && source[at + 1] !== "\n")) line++;
  }
  return (path) => {
    let place = root;
    for (const step of path) {
      const next = place.inside?.get(step);
      if (!next) break;
      place = next;
    }
    return lines[place.offset] ?? 1;
  };
}

function placesOf(source: string, events: Event[]): Place {
  let next = 1;
  const read = (around: number): Place => {
    const event = events[next++]!;
    if (event.type === EVENT_ID.SCALAR) return { offset: Math.max(event.valueStart, around) };
    if (event.type === EVENT_ID.ALIAS) return { offset: event.anchorStart };
    if (event.type !== EVENT_ID.MAPPING && event.type !== EVENT_ID.SEQUENCE) return { offset: around };
    const inside = new Map<PropertyKey, Place>();
    while (events[next]!.type !== EVENT_ID.POP) {
      const first = events[next]!;
      const place = read(event.start);
      if (event.type === EVENT_ID.SEQUENCE) inside.set(inside.size, place);
      else {
        const key = first.type === EVENT_ID.SCALAR ? getScalarValue(source, first) : "";
        inside.set(key, { ...read(place.offset), offset: place.offset });
      }
    }
    next++;
    return { offset: event.start, inside };
  };
  return read(0);
}
