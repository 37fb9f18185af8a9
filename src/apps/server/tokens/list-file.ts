import { readFile } from "node:fs/promises";
import { replaceFile } from "../../../replace-file.js";
import { noTokens, readList, type TokenList, writeList } from "./list.js";

/** The last list seen, for a service that starts while the store is down or after it lost its data. */
export class TokenListFile {
  readonly #path: string;
  readonly #warn: (message: string) => void;
  #saving: Promise<void> = Promise.resolve();

  constructor(path: string, warn: (message: string) => void) {
    this.#path = path;
    this.#warn = warn;
  }

  async load(): Promise<TokenList> {
    try {
      return readList(await readFile(this.#path, "utf8"));
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code !== "ENOENT") this.#warn(`ignoring ${this.#path}: it cannot be read (${code ?? "damaged"})`);
      return noTokens;
    }
  }

  /** Writes happen in the background, in the order of the calls. */
  save(list: TokenList): void {
    this.#saving = this.#saving
      .then(() => replaceFile(this.#path, writeList(list)))
      .catch((error: Error) => this.#warn(`could not save ${this.#path}: ${error.message}`));
  }

  saved(): Promise<void> {
    return this.#saving;
  }
}
