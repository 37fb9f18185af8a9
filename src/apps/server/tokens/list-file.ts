import { randomUUID } from "node:crypto";
import { readFile, rename, rm, writeFile } from "node:fs/promises";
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
    this.#saving = this.#saving.then(() => this.#write(list));
  }

  saved(): Promise<void> {
    return this.#saving;
  }

  async #write(list: TokenList): Promise<void> {
    const aside = `${this.#path}.${randomUUID()}`;
    try {
      await writeFile(aside, writeList(list), { mode: 0o600, flush: true });
      await rename(aside, this.#path);
    } catch (error) {
      this.#warn(`could not save ${this.#path}: ${(error as Error).message}`);
      await rm(aside, { force: true }).catch(() => undefined);
    }
  }
}
