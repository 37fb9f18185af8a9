import type * as z from "zod";
import { invalid, type PaydrawError, type Problem } from "../errors.js";
import { limits } from "../limits.js";
import { isMapping, isSameJson } from "./json.js";
import { list } from "./schema/builders.js";
import { channelSchema } from "./schema/channel.js";
import { brokenRelations, type Path, type PlacedFlaw } from "./schema/relations.js";
import { overlongList, sizeFlaw } from "./schema/size.js";
import { tableSchema } from "./schema/table.js";
import type { Channel, Rule, Table } from "./types.js";
import { type Flaw, flaw, quote } from "./wording.js";

/** Says where a part of the table came from. */
export type Locate = (path: Path) => Omit<Problem, keyof Flaw>;

interface Part<T> {
  schema: z.ZodType<T>;
  value: unknown;
  /** From a place in `value` to its place in the table. Left out: the two are the same. */
  pathOf?: (path: Path) => Path;
  isPartial?: boolean;
  /** The checked table that is being edited. What the input shares with it need not be looked into again. */
  live?: Table;
}

const channelsSchema = list(channelSchema);

/** What each checked table held when it was handed out. One table is often loaded, previewed and then applied. */
const checkedTexts = new WeakMap<object, string>();

/**
 * Gives the table checked and normalised, or fails with every problem. `found` are the problems that its
 * file's reader met.
 */
export function checkTable(input: unknown, locate: Locate, found: Problem[] = []): Table {
  const known = checkedTexts.get(input as object);
  const copy: Table | undefined = known && JSON.parse(known);
  const table =
    copy && isSameJson(copy, input)
      ? copy
      : checkPart(input, { schema: tableSchema, value: input }, locate, found);
  checkedTexts.set(table, table === copy ? known! : JSON.stringify(table));
  return table;
}

/** As `checkTable`, but the channels and rules that are just as in `live` are taken from there unchecked. */
export function checkEdit(input: unknown, live: Table, locate: Locate): Table {
  if (!isMapping(input) || checkedTexts.has(input) || !Array.isArray(input.channels) || overlongList(input))
    return checkTable(input, locate);
  const liveChannels = new Map(live.channels.map((channel) => [channel.id, channel]));
  // A table must have a channel, so the first is always checked.
  const channels = findChanged(input.channels, (item, at) =>
    at > 0 ? liveChannels.get(item?.id as string) : undefined,
  );
  const rules = Array.isArray(input.rules)
    ? findChanged(input.rules, (_, at) => live.rules?.[at])
    : undefined;

  const value = { ...input, channels: channels.changed, rules: rules?.changed ?? input.rules };
  const pathOf = (path: Path): Path => {
    const [key, place, ...rest] = path;
    const places = key === "channels" ? channels.places : key === "rules" && rules?.places;
    return places && typeof place === "number" ? [key!, places[place]!, ...rest] : path;
  };
  const whole = {
    ...input,
    channels: channels.with(channels.changed as Channel[]),
    rules: rules?.with(rules.changed as Rule[]) ?? input.rules,
  };
  const checked = checkPart(whole, { schema: tableSchema, value, pathOf, live }, locate, []);
  return {
    ...checked,
    channels: channels.with(checked.channels),
    ...(rules && { rules: rules.with(checked.rules!) }),
  };
}

/**
 * Finds the items that differ from their live ones, and their places. `with` gives the whole list with those
 * replaced.
 */
function findChanged<T>(
  items: unknown[],
  liveOf: (item: { id?: unknown } | undefined, at: number) => T | undefined,
): { changed: unknown[]; places: number[]; with(checked: T[]): T[] } {
  const known = Array.from(items, (item, at) => {
    const live = liveOf(item as { id?: unknown }, at);
    return isSameJson(live, item) ? live : undefined;
  });
  const places = [...known.keys()].filter((at) => known[at] === undefined);
  return {
    changed: places.map((at) => items[at]),
    places,
    with(checked: T[]): T[] {
      let next = 0;
      return known.map((live) => live ?? checked[next++]!);
    },
  };
}

/** As `checkTable`, for a part of a table: each value is checked, but not how the values fit together. */
export function checkValues(input: unknown, locate: Locate, found: Problem[]): Table {
  return checkPart(input, { schema: tableSchema, value: input, isPartial: true }, locate, found);
}

/**
 * Checks `live` with `channels` in place of its own, and gives those from `start` up to `end`, which are the
 * changed ones.
 */
export function checkChannels(
  live: Table,
  channels: unknown[],
  start: number,
  end: number,
  locate: Locate,
): Channel[] {
  const pathOf = ([place, ...rest]: Path): Path => ["channels", start + Number(place), ...rest];
  return checkPart(
    { ...live, channels },
    { schema: channelsSchema, value: channels.slice(start, end), pathOf, live },
    locate,
    [],
  );
}

function checkPart<T>(input: unknown, part: Part<T>, locate: Locate, found: Problem[]): T {
  const fail = (flaws: PlacedFlaw[]): PaydrawError => {
    // What the reader refused is not in the input, and need not be reported again as missing.
    const refused = new Set(found.map(({ row, field }) => `${row} ${field}`));
    const located = flaws
      .slice(0, limits.problems + found.length)
      .map(({ path, ...rest }) => ({ ...locate(path), ...rest }));
    const fresh = located.filter(({ row, field }) => !refused.has(`${row} ${field}`));
    return tableError([...found, ...fresh], flaws.length - located.length);
  };

  if (!isMapping(input))
    throw fail([{ path: [], ...flaw('a table is a mapping with a list of "channels"', "wrong_shape") }]);
  const tooLarge = sizeFlaw(input, part.live);
  if (tooLarge) throw fail([tooLarge]);

  const { data, error } = part.schema.safeParse(part.value);
  const flaws = [
    ...Array.from(flawsIn(error?.issues ?? [], []), (flaw) => ({
      ...flaw,
      path: part.pathOf?.(flaw.path) ?? flaw.path,
    })),
    ...(part.isPartial ? [] : brokenRelations(input, part.live)),
  ];
  if (flaws.length > 0 || found.length > 0) throw fail(flaws);
  // Drops keys set to undefined, so that the table is equal to what any store gives back.
  return JSON.parse(JSON.stringify(data));
}

/** As in "channels[2].accepts.method". */
export function fieldName(path: Path): string | undefined {
  const steps = path.map((step) => {
    if (typeof step === "number") return `[${step}]`;
    return /^[\p{L}\p{N}_-]{1,64}$/u.test(String(step)) ? `.${String(step)}` : `[${quote(String(step))}]`;
  });
  return steps.join("").replace(/^\./, "") || undefined;
}

function tableError(problems: Problem[], unlisted: number): PaydrawError {
  const listed = problems.sort((a, b) => (a.row ?? 0) - (b.row ?? 0)).slice(0, limits.problems);
  const more = unlisted + problems.length - listed.length;
  return invalid(
    "invalid_table",
    more > 0 ? [...listed, flaw(`and ${more} more problems`, "more_problems", { count: more })] : listed,
  );
}

export function* flawsIn(issues: z.core.$ZodIssue[], parent: Path): Generator<PlacedFlaw> {
  for (const issue of issues) {
    const path = [...parent, ...issue.path];
    if (issue.code === "unrecognized_keys") {
      const messages = issue.message.split("\n");
      for (const [index, key] of issue.keys.entries())
        yield { path: [...path, key], ...flaw(messages[index]!, "unknown_key", { text: key }) };
    } else if (issue.code === "invalid_union") {
      // Every union is of a list and one item: the list's problems count if a list was given.
      const [asList = [], asItem = []] = issue.errors;
      yield* flawsIn(
        asList[0]?.code === "invalid_type" && asList[0].path.length === 0 ? asItem : asList,
        path,
      );
    } else
      yield {
        path,
        message: issue.message,
        ...(issue.code === "custom" ? issue.params : { code: "wrong_shape" }),
      };
  }
}
