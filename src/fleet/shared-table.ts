import type { Clock } from "../clock.js";
import { invalid, PaydrawError } from "../errors.js";
import { EPOCH, FILLING, type PoolStore, type Position } from "../stores/store.js";
import { diffTables, type TableChange } from "../table/changes.js";
import { hasMerchants } from "../table/merchants.js";
import type { Table } from "../table/types.js";
import { flaw } from "../table/wording.js";
import type { Notifier } from "./events.js";
import type { Feedback } from "./feedback.js";
import { type AuditEntry, type HistoryEntry, historyEntry } from "./history.js";
import { checkHeader, editOf, fileSupersedes, supersedes, type TableVersion } from "./table-version.js";

export const HEAD = "head";
const TABLE = "table";

export interface StoredTable {
  headText: string | undefined;
  stored?: TableVersion;
}

export interface EditOptions {
  /** Who, for the history. Default: user@host. */
  by?: string;
  /** Fails with `version_conflict` unless this is still the live version. */
  ifVersion?: number;
}

/** An edit that changes nothing makes no version: it gives the live one, and no changes. */
export interface EditResult {
  version: number;
  changes: TableChange[];
}

/**
 * Keeps this router's table and the store's the same: it loads a newer one, and restores one that the store has lost.
 */
export class SharedTable {
  held: TableVersion;
  /** The `HEAD` document that `held` came from, once the store has had it. */
  headText: string | undefined;
  readonly #store: PoolStore;
  readonly #clock: Clock;
  readonly #feedback: Feedback;
  readonly #notifier: Notifier;
  /** This router's edits take turns, so that they do not race each other for the store. */
  #edits: Promise<unknown> = Promise.resolve();

  constructor(
    held: TableVersion,
    headText: string | undefined,
    store: PoolStore,
    clock: Clock,
    feedback: Feedback,
    notifier: Notifier,
  ) {
    this.held = held;
    this.headText = headText;
    this.#store = store;
    this.#clock = clock;
    this.#feedback = feedback;
    this.#notifier = notifier;
  }

  /** Reads the stored table. If it is still the `known` one, it is not parsed again. */
  static async read(store: PoolStore, known?: StoredTable): Promise<StoredTable> {
    const [headText, tableText, epoch] = (await store.read({ documents: [HEAD, TABLE, EPOCH] })).documents;
    if (epoch?.startsWith(FILLING)) {
      throw new PaydrawError("invalid_input", `The pool is ${epoch}. If that has stopped, run it again.`);
    }
    if (headText === undefined || tableText === undefined) return { headText };
    if (headText === known?.headText) return known;
    return { headText, stored: { head: checkHeader(JSON.parse(headText)), table: JSON.parse(tableText) } };
  }

  /** Takes the store's version, or puts the held one back where the store has lost it. */
  async refresh(): Promise<void> {
    for (;;) {
      const { headText, stored } = await SharedTable.read(this.#store, {
        headText: this.headText,
        stored: this.held,
      });
      if (stored && !this.#heldSupersedes(stored)) return this.#adopt(stored, headText!);
      if (stored && (await this.#wouldHideRecords(stored.table, this.held.table))) {
        this.#notifier.warn(
          "table_not_restored",
          `Version ${this.held.head.version} of the table was not put back, since it turns merchants on or off and the pool holds payment records.`,
        );
        return this.#adopt(stored, headText!);
      }

      const { head, table } = this.held;
      const isDraft = head.seed && this.headText === undefined;
      const version = Math.max(head.version, (stored?.head.version ?? 0) + 1);
      const next = { head: { ...head, version, at: isDraft ? this.#clock.now() : head.at }, table };
      const changes = stored ? diffTables(stored.table, table) : [];
      if (await this.#publish(next, headText, { action: isDraft ? "seed" : "restore", changes })) return;
    }
  }

  /** Runs `make` again whenever another router's edit lands first, so that both survive. */
  edit(
    act: Pick<HistoryEntry, "action" | "rolledBackTo">,
    make: (live: TableVersion) => Table | Promise<Table>,
    { by, ifVersion }: EditOptions = {},
  ): Promise<EditResult> {
    const turn = async (): Promise<EditResult> => {
      for (;;) {
        await this.refresh();
        const { held, headText } = this;
        if (ifVersion !== undefined && ifVersion !== held.head.version) {
          const message = `The table is at version ${held.head.version}, not ${ifVersion}: someone else saved first.`;
          throw new PaydrawError("version_conflict", message);
        }
        const table = await make(held);
        if (await this.#wouldHideRecords(held.table, table)) throw merchantsSwitched(table);
        const changes = diffTables(held.table, table);
        const changed = changes.length > 0;
        const version = held.head.version + Number(changed);
        // Applying the seed table unchanged makes no new version, but the table is then no longer a seed.
        if (!changed && !held.head.seed) return { version, changes };
        const next = editOf(held, table, version, this.#clock.now());
        if (await this.#publish(next, headText, { ...act, changes, by }))
          return { version, changes: structuredClone(changes) };
      }
    };
    const result = this.#edits.then(turn);
    this.#edits = result.catch(() => undefined);
    return result;
  }

  async #publish(next: TableVersion, expected: string | undefined, audit: AuditEntry): Promise<boolean> {
    const headText = JSON.stringify(next.head);
    const done = await this.#store.change({
      expect: { [HEAD]: expected },
      set: { [HEAD]: headText, [TABLE]: JSON.stringify(next.table) },
      append: historyEntry(next.head.version, this.#clock.now(), audit),
      announce: true,
    });
    // A push may have brought a still later version while this one was being written.
    if (done && !this.#heldSupersedes(next)) this.#adopt(next, headText);
    return done !== undefined;
  }

  /** A record's key includes its merchant. So if merchants were turned on or off, a paid order would look new. */
  async #wouldHideRecords(live: Table, next: Table): Promise<boolean> {
    if (hasMerchants(live) === hasMerchants(next)) return false;
    let after: Position | undefined;
    do {
      const page = await this.#store.listPayments({ order: "routedAt", after, limit: 1 });
      if (page.records.length > 0) return true;
      after = page.next;
    } while (after);
    return false;
  }

  #heldSupersedes({ head }: TableVersion): boolean {
    return (this.headText === undefined ? fileSupersedes : supersedes)(this.held.head, head);
  }

  #adopt(next: TableVersion, headText: string): void {
    if (headText === this.headText) return;
    this.held = next;
    this.headText = headText;
    this.#feedback.emit("table", next);
  }
}

function merchantsSwitched(next: Table): PaydrawError {
  const message =
    `merchants cannot be turned ${hasMerchants(next) ? "on" : "off"} while the pool holds payment records, ` +
    "since order ids are each merchant's own: use a new pool";
  return invalid("invalid_table", [{ field: "channels", ...flaw(message, "merchants_switched") }]);
}
