import { hash, randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import {
  access,
  constants,
  mkdir,
  open,
  readdir,
  readFile,
  rename,
  rm,
  stat,
  utimes,
} from "node:fs/promises";
import { join } from "node:path";
import { PaydrawError } from "../../errors.js";
import type { PaymentName } from "../record.js";
import type { Command } from "../transition.js";

/** A live process id may have been reused, or be another container's, so a file unchanged for this long is taken over. */
const ABANDONED_AFTER_MS = 60_000;

/** The writers in this process that are still open. */
const openWriters = new Set<string>();

/** One line of the file, as JSON. */
export interface Entry {
  /** For a decision: when its order was made, by the shop's clock. */
  createdAt?: number;
  name: PaymentName;
  command: Command;
  /** When it was answered. */
  at: number;
}

/**
 * The backlog on disk. Each router appends to a file of its own, `POOL-PID-WRITER-N.jsonl`, and takes over
 * another's by renaming it. That is safe even if the owner is alive, since the owner then starts a new one.
 */
export class BacklogFile {
  readonly #folder: string;
  readonly #prefix: string;
  readonly #writer = randomBytes(6).toString("hex");
  readonly #adopted: string[] = [];
  readonly #unreadable = new Set<string>();
  #files = 0;
  readonly #path: string;
  #isWritten = false;
  #hasLooked = false;
  #batch: { lines: string[]; saved: Promise<void> } | undefined;
  /** The last job in the queue of work on the folder, which runs one job at a time. */
  #done: Promise<unknown> = Promise.resolve();

  constructor(folder: string, address: string, pool: string) {
    this.#folder = folder;
    this.#prefix = hash("sha256", JSON.stringify([address, pool])).slice(0, 16);
    this.#path = this.#newPath();
    openWriters.add(this.#writer);
  }

  /** Rejects if an answer could not be kept. */
  check(): Promise<void> {
    return this.#inTurn(async () => {
      await mkdir(this.#folder, { recursive: true, mode: 0o700 });
      await access(this.#folder, constants.W_OK);
    });
  }

  /** Entries that come while one sync is under way share the next. */
  append(entry: Entry): Promise<void> {
    if (!this.#batch) {
      const lines: string[] = [];
      const saved = this.#inTurn(() => {
        this.#batch = undefined;
        // It starts on a new line, in case a failed write left half of one.
        return this.#write(`\n${lines.join("\n")}\n`);
      });
      this.#batch = { lines, saved };
    }
    this.#batch.lines.push(JSON.stringify(entry));
    return this.#batch.saved;
  }

  /**
   * Takes over the files of routers that have ended, and passes on their entries, oldest first. A file that cannot be
   * read stays on disk, and `unreadable` is told of it once.
   */
  adopt(keep: (entry: Entry) => void, unreadable: (error: Error) => void): Promise<void> {
    return this.#inTurn(async () => {
      const entries: Entry[][] = [];
      for (const name of await readdir(this.#folder).catch(() => [])) {
        if (!name.startsWith(`${this.#prefix}-`)) continue;
        try {
          entries.push(await this.#takeOver(name));
        } catch (error) {
          if ((error as NodeJS.ErrnoException).code === "ENOENT" || this.#unreadable.has(name)) continue;
          this.#unreadable.add(name);
          unreadable(error as Error);
        }
      }
      this.#hasLooked = true;
      for (const entry of entries.flat().sort((a, b) => a.at - b.at)) keep(entry);
    });
  }

  /** Deletes this router's files, if the backlog is still empty when the job's turn comes. */
  removeIf(isEmpty: () => boolean): Promise<void> {
    return this.#inTurn(async () => {
      if (!isEmpty()) return;
      const paths = [...this.#adopted.splice(0), ...(this.#isWritten ? [this.#path] : [])];
      this.#isWritten = false;
      for (const path of paths) await rm(path, { force: true });
    });
  }

  async close(): Promise<void> {
    await this.#done;
    openWriters.delete(this.#writer);
  }

  async #write(text: string): Promise<void> {
    await mkdir(this.#folder, { recursive: true, mode: 0o700 });
    this.#isWritten = true;
    for (let isKept = false; !isKept; ) {
      const file = await open(this.#path, "a", 0o600);
      try {
        const isNew = (await file.stat()).size === 0;
        await file.appendFile(text);
        await file.datasync();
        // A new file survives a power cut only once its folder is synced. Windows has no such call.
        if (isNew && process.platform !== "win32") await syncFolder(this.#folder);
        // A router that took the file over meanwhile may have read it before these lines.
        isKept = existsSync(this.#path);
      } finally {
        await file.close();
      }
    }
  }

  /** Gives no entries if the file's owner seems to be at work, and rejects if another router got there first. */
  async #takeOver(name: string): Promise<Entry[]> {
    const [, pid, writer] = name.split("-");
    if (openWriters.has(writer!)) return [];
    const path = join(this.#folder, name);
    // At the start every file is taken, since a restarted container's own threads may have the old process's id.
    const isInUse = this.#hasLooked && Number(pid) !== process.pid && isAlive(Number(pid));
    if (isInUse && Date.now() - (await stat(path)).mtimeMs < ABANDONED_AFTER_MS) return [];

    const claimed = this.#newPath();
    await rename(path, claimed);
    // Otherwise the next router would take it for abandoned at once.
    await utimes(claimed, new Date(), new Date());
    const text = await readFile(claimed, "utf8");
    this.#adopted.push(claimed);
    return text.split("\n").flatMap(parseLine);
  }

  #newPath(): string {
    return join(this.#folder, `${this.#prefix}-${process.pid}-${this.#writer}-${this.#files++}.jsonl`);
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    const turn = this.#done.then(work).catch((cause: Error) => {
      const message = `Answers given without the store cannot be kept in ${this.#folder} (${cause.message}).`;
      throw new PaydrawError("store_unavailable", message, { cause });
    });
    this.#done = turn.catch(() => undefined);
    return turn;
  }
}

async function syncFolder(path: string): Promise<void> {
  const folder = await open(path, "r");
  await folder.sync().finally(() => folder.close());
}

/** A line that was cut short was never acknowledged. */
function parseLine(line: string): Entry[] {
  try {
    return [JSON.parse(line)];
  } catch {
    return [];
  }
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
