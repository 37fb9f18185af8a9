import { readFile } from "node:fs/promises";
import { z } from "zod";
import { replaceFile } from "../replace-file.js";
import { parseTable } from "../table/schema.js";
import type { Notifier } from "./events.js";
import { checkHeader, type TableVersion } from "./table-version.js";

const whole = z.int().min(0);

const fileSchema = z.object({
  pool: z.string(),
  table: z.looseObject({ timezone: z.string().optional() }),
  head: z.looseObject({
    format: z.int(),
    version: z.int().min(1),
    id: z.string(),
    at: z.number(),
    seed: z.boolean(),
    secret: z.string().min(1),
  }),
  seen: z
    .object({
      address: z.string(),
      watermark: z.object({
        epoch: z.looseObject({ origin: z.string(), number: whole, trustedSince: z.number() }),
        sequences: z.array(whole),
      }),
      routers: whole,
      counters: z.array(
        z.object({ group: z.string(), name: z.string(), keepMs: whole.optional(), value: whole }),
      ),
    })
    .optional(),
});

/** `seen` is what lets a restarted router keep to its caps in an outage, and notice that the store has lost data. */
export type SavedSnapshot = TableVersion & Pick<z.infer<typeof fileSchema>, "seen">;

/** What a router last saw of the store, for a process that starts while it is down. It holds the pool's secret. */
export class SnapshotFile {
  readonly #path: string;
  readonly #pool: string;
  readonly #notifier: Notifier;
  #saving: Promise<void> = Promise.resolve();
  #next: SavedSnapshot | undefined;
  #isFailing = false;

  constructor(path: string, pool: string, notifier: Notifier) {
    this.#path = path;
    this.#pool = pool;
    this.#notifier = notifier;
  }

  async load(): Promise<SavedSnapshot | undefined> {
    try {
      const { pool, head, table, seen } = fileSchema.parse(JSON.parse(await readFile(this.#path, "utf8")));
      if (pool === this.#pool) return { head: checkHeader(head), table: parseTable(table, table), seen };
      this.#notifier.warn("snapshot_unusable", `Ignoring the snapshot ${this.#path}: it is of another pool.`);
    } catch (error) {
      // The error's own message is not shown, since a parser's may quote the secret.
      const { code } = error as NodeJS.ErrnoException;
      if (code !== "ENOENT")
        this.#notifier.warn(
          "snapshot_unusable",
          `Ignoring the snapshot ${this.#path}: it cannot be read (${code ?? "damaged"}).`,
        );
    }
    return undefined;
  }

  /** If several snapshots are waiting, only the latest is written. A failure is only a warning. */
  save(snapshot: SavedSnapshot): Promise<void> {
    if (!this.#next) this.#saving = this.#saving.then(() => this.#writeNext());
    this.#next = snapshot;
    return this.#saving;
  }

  async #writeNext(): Promise<void> {
    const text = JSON.stringify({ pool: this.#pool, ...this.#next });
    this.#next = undefined;
    try {
      await replaceFile(this.#path, text);
      this.#isFailing = false;
    } catch (error) {
      if (!this.#isFailing)
        this.#notifier.warn(
          "snapshot_unusable",
          `Could not save the snapshot ${this.#path}: ${(error as Error).message}`,
        );
      this.#isFailing = true;
    }
  }
}
