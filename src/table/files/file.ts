import { createReadStream } from "node:fs";
import { invalid, type PaydrawError } from "../../errors.js";
import { type Flaw, flaw, quote } from "../wording.js";

const causes: Record<string, string> = {
  ENOENT: "no such file",
  EISDIR: "is a folder, not a file",
  EACCES: "permission denied",
};

/** A flaw that stops the reading of a whole file. */
export function fileError(file: string, cause: string | Flaw, row?: number): PaydrawError {
  const found = typeof cause === "string" ? { message: cause } : cause;
  return invalid("invalid_input", [row === undefined ? { file, ...found } : { file, row, ...found }]);
}

export async function readBytes(path: string, maxBytes: number): Promise<Uint8Array> {
  const chunks: Buffer[] = [];
  try {
    // One byte past the limit is enough to refuse the file, even if it is a pipe that never ends.
    for await (const chunk of createReadStream(path, { end: maxBytes, highWaterMark: 2 ** 20 }))
      chunks.push(chunk);
  } catch (error) {
    const { code = "" } = error as NodeJS.ErrnoException;
    throw fileError(path, flaw(causes[code] ?? `cannot be read (${code})`, "unreadable"));
  }
  checkSize(
    path,
    chunks.reduce((sum, { length }) => sum + length, 0),
    maxBytes,
  );
  return Buffer.concat(chunks);
}

export function checkSize(file: string, bytes: number, maxBytes: number): void {
  if (bytes > maxBytes)
    throw fileError(
      file,
      flaw(`is larger than the limit of ${maxBytes / 2 ** 20} MiB`, "file_too_large", {
        mebibytes: maxBytes / 2 ** 20,
      }),
    );
}

export function decodeText(bytes: Uint8Array, file: string, encoding = "UTF-8"): string {
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch (error) {
    if (error instanceof RangeError)
      throw fileError(file, flaw(`${quote(encoding)} is not a known encoding`, "unreadable"));
    const advice = /^utf-?8$/i.test(encoding)
      ? "save it as UTF-8, or name its encoding (gbk for a CSV from Chinese Excel, utf-16 for Unicode Text)"
      : "leave the encoding out if it is UTF-8";
    throw fileError(file, flaw(`is not ${encoding} text: ${advice}`, "wrong_encoding", { encoding }));
  }
}

/** The error for a file that has more of something, such as "columns", than a limit allows. */
export function tooMany(file: string, limit: number, things: string, row?: number): PaydrawError {
  return fileError(file, flaw(`has more than ${limit} ${things}`, "too_many", { limit }), row);
}
