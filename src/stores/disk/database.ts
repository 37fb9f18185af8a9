import { mkdirSync, realpathSync } from "node:fs";
import { PaydrawError } from "../../errors.js";
import { Deadline } from "../deadline.js";
import { type DataFile, FORMAT_KEY, openFile } from "./file.js";

/** This is long, since a busy disk can be slow to sync without being down. */
const DEADLINE_MS = 5000;
/** Bounds how long one commit's steps hold up the event loop. */
const STEPS_PER_COMMIT = 1000;

/** Data that holds back some of its writes, so as to make them once for a whole commit. */
export interface Participant {
  /** Runs the commit's steps on this data. */
  inCommit(steps: () => void): void;
}

interface Step {
  data: Participant | undefined;
  run(): unknown;
  resolve(result: never): void;
  reject(error: unknown): void;
}

/** A folder is opened only once, since a second handle in this thread could wait for ever on the first one's write lock. */
const opened = new Map<string, Database>();

/** A folder's LMDB file. Steps that arrive while one commit is being synced share the next. */
export class Database {
  readonly #folder: string;
  readonly #deadline = new Deadline(DEADLINE_MS, () => this.#giveUp());
  #file: DataFile | undefined;
  #queue: Step[] = [];
  #committing: Promise<void> | undefined;
  #closing: Promise<void> | undefined;
  #users = 0;

  static open(folder: string): Database {
    let database: Database;
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      const path = realpathSync(folder);
      database = opened.get(path) ?? new Database(path);
    } catch (cause) {
      const message = `The folder ${folder} cannot hold paydraw's data: ${(cause as Error).message}`;
      throw new PaydrawError("invalid_input", message, { cause });
    }
    database.#users++;
    return database;
  }

  private constructor(folder: string) {
    this.#folder = folder;
    this.#file = openFile(folder);
    opened.set(folder, this);
  }

  get file(): DataFile {
    if (this.#users === 0) throw new Error("it has been closed");
    this.#file ??= openFile(this.#folder);
    return this.#file;
  }

  /** Sees every commit so far, other processes' too. */
  async read<T>(look: () => T): Promise<T> {
    if (this.#closing) await this.#closing;
    try {
      this.file.root.resetReadTxn();
      return look();
    } catch (error) {
      throw unavailable(error as Error);
    }
  }

  /** Resolves once what `run` wrote is on disk. */
  write<T>(run: () => T, data?: Participant): Promise<T> {
    const result = new Promise<T>((resolve, reject) => this.#queue.push({ data, run, resolve, reject }));
    this.#committing ??= this.#commitAll();
    return this.#deadline.watch(result);
  }

  async release(): Promise<void> {
    await this.#committing;
    if (--this.#users > 0) return;
    opened.delete(this.#folder);
    await this.#file?.root.close();
  }

  async #commitAll(): Promise<void> {
    while (this.#queue.length > 0) await this.#commit();
    this.#committing = undefined;
  }

  async #commit(): Promise<void> {
    let steps: Step[] | undefined;
    try {
      // A child transaction is undone by a throw. Steps are taken only now that the write lock is ours.
      const results = await this.file.root.childTransaction(() => {
        steps = this.#queue.splice(0, STEPS_PER_COMMIT);
        return runAll(steps);
      });
      for (const [index, { resolve }] of steps!.entries()) resolve(results[index] as never);
    } catch (error) {
      const cause = await causeOf(error as Error);
      for (const { reject } of steps ?? this.#queue.splice(0)) reject(unavailable(cause));
      await this.#reopenIfBroken();
    }
  }

  /** When the last write of a commit fails, LMDB refuses all further use until the file is opened anew. */
  async #reopenIfBroken(): Promise<void> {
    try {
      this.file.root.resetReadTxn();
      this.file.root.get(FORMAT_KEY);
    } catch {
      this.#closing = this.#file?.root.close();
      await this.#closing;
      this.#closing = this.#file = undefined;
    }
  }

  #giveUp(): void {
    this.#queue = [];
    this.#deadline.rejectAll(unavailable(new Error(`no commit in ${DEADLINE_MS} ms`)));
  }
}

/** Each participant finishes before the next begins, as two may hold the same pool. */
function runAll(steps: Step[]): unknown[] {
  const results: unknown[] = [];
  for (const participant of new Set(steps.map(({ data }) => data))) {
    const runOwn = (): void => {
      for (const [index, { data, run }] of steps.entries()) if (data === participant) results[index] = run();
    };
    if (participant) participant.inCommit(runOwn);
    else runOwn();
  }
  return results;
}

/** lmdb gives a failed commit's reason as a second rejection, which must not go unhandled. */
function causeOf(error: Error & { commitError?: Promise<never> }): Error | Promise<Error> {
  return error.commitError?.catch((cause: Error) => cause) ?? error;
}

function unavailable(cause: Error): PaydrawError {
  return new PaydrawError("store_unavailable", `The disk store cannot be used: ${cause.message}`, { cause });
}
