import { StringDecoder } from "node:string_decoder";
import { crc32 } from "node:zlib";
import { decode, Parser } from "saxen";
import { type Entry, fromBufferPromise } from "yauzl";
import { limits } from "../../../limits.js";
import { flaw } from "../../wording.js";
import { fileError, tooMany } from "../file.js";

export type Attributes = Record<string, string | undefined>;

export function isTrue(flag: string | undefined): boolean {
  return flag === "1" || flag === "true";
}

/** Tags come without their namespace prefix. Attributes are parsed only when asked for. */
export interface XmlHandlers {
  open(tag: string, attributes: () => Attributes): void;
  close?(tag: string): void;
  text?(text: string): void;
  /** Asked between chunks: true ends the scan early. */
  done?(): boolean;
}

/** Streams one XML part of a workbook through the handlers. With no path there is nothing to read. */
export type Scan = (path: string | undefined, handlers: XmlHandlers) => Promise<void>;

/** Far above Excel's longest cell. The parser rereads an unfinished token with each chunk, so it must be bounded. */
const longestToken = 2 ** 20;

export async function openArchive(bytes: Uint8Array, file: string, maxBytes: number): Promise<Scan> {
  const zip = await fromBufferPromise(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
  if (zip.entryCount > limits.workbookParts) throw tooMany(file, limits.workbookParts, "parts");
  const entries = new Map<string, Entry>();
  for await (const entry of zip.eachEntry()) entries.set(partName(entry.fileName), entry);

  let unpacked = 0;
  return async (path, handlers) => {
    if (path === undefined) return;
    const entry = entries.get(partName(path));
    // Without its styles or its first sheet, a workbook would give other values.
    if (!entry) throw new Error("a part is missing");
    // The stream fails as soon as it gives more than this size, so the size can be trusted.
    unpacked += entry.uncompressedSize;
    if (unpacked > maxBytes)
      throw fileError(
        file,
        flaw(`unpacks to more than the limit of ${maxBytes / 2 ** 20} MiB`, "file_too_large", {
          mebibytes: maxBytes / 2 ** 20,
        }),
      );
    await scanXml(checkedText(await zip.openReadStreamPromise(entry), entry.crc32), handlers);
  };
}

/** Parts are named as URLs are, but in any letter case. */
function partName(path: string): string {
  return new URL(path, "file:///").pathname.toLowerCase();
}

/** yauzl leaves the checksum to its caller, and a flipped bit can turn one valid figure into another. */
async function* checkedText(chunks: AsyncIterable<Buffer>, checksum: number): AsyncGenerator<string> {
  const decoder = new StringDecoder("utf8");
  let sum = 0;
  for await (const chunk of chunks) {
    sum = crc32(chunk, sum);
    yield decoder.write(chunk);
  }
  if (sum !== checksum) throw new Error("wrong checksum");
}

async function scanXml(
  chunks: AsyncIterable<string>,
  { open, close, text, done }: XmlHandlers,
): Promise<void> {
  const parser = new Parser();
  let [depth, sinceTag] = [0, 0];
  parser.on("openTag", (name, attributes) => {
    if (++depth > limits.nesting) throw new Error("nested too deeply");
    sinceTag = 0;
    open(localName(name), attributes);
  });
  parser.on("closeTag", (name) => {
    depth--;
    close?.(localName(name));
  });
  if (text) {
    parser.on("text", (raw) => text(raw.includes("&") ? decode(raw) : raw));
    parser.on("cdata", text);
  }
  for await (const chunk of chunks) {
    sinceTag += chunk.length;
    parser.write(chunk);
    if (sinceTag > longestToken) throw new Error("a value is too long");
    if (done?.()) return;
  }
  parser.end();
}

function localName(name: string): string {
  return name.length > 2 ? name.slice(name.indexOf(":") + 1) : name;
}
