import type { Clock } from "../../clock.js";
import { hasCode, PaydrawError } from "../../errors.js";
import type { Notifier } from "../../fleet/events.js";
import type { Membership } from "../../fleet/membership.js";
import { limits } from "../../limits.js";
import type { PaymentCounters } from "../counters.js";
import { isRateWindow } from "../rate-windows.js";
import { emptyRecord, idOf, isOpen, numberOf, type PaymentName, type PaymentRecord } from "../record.js";
import { type Command, transition } from "../transition.js";
import type { BacklogFile, Entry } from "./backlog-file.js";
import type { PaymentRepository } from "./repository.js";

const REPLAYED_AT_ONCE = 256;

/** How long a report waits for its attempt, which may be in another router's backlog. A success is stored at once. */
const ORPHAN_WAIT_MS = 60_000;

type Withdrawal = Extract<Command, { type: "withdraw" }>;

/** What waits for the store, of one payment. */
interface Waiting {
  entries: Entry[];
  /** Its whole record, if it was first routed during the outage. */
  record?: PaymentRecord;
  /** Resolves when all its entries are on disk. */
  saved?: Promise<void>;
  replaying?: Promise<void>;
  /** When the store first lacked the attempt that one of its reports names. */
  orphanedAt?: number;
}

interface Needs {
  clock: Clock;
  repository: PaymentRepository;
  counters: PaymentCounters;
  members: Membership;
  notifier: Notifier;
  /** Undefined for a store that ends with this process. */
  file: BacklogFile | undefined;
}

/**
 * Commands that were answered without the store. They wait here and on disk, and go through the same commit as
 * any other once it is back. Each may be replayed twice and still counts once.
 */
export class Backlog {
  size = 0;
  readonly #needs: Needs;
  readonly #waiting = new Map<string, Waiting>();
  #replaying: Promise<void> | undefined;
  #dropped: string[] = [];
  #unknownToStore = 0;
  #newestOrderAt = 0;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  /** How to choose without the store. A router that has never seen the counters cannot tell that a cap has room. */
  get offline(): { capShare: number } {
    const { counters, members } = this.#needs;
    return { capShare: counters.cache.isKnown ? 1 / members.count : 0 };
  }

  /** When the newest order that the store has never heard of was made or routed, whichever is later. */
  get newestOrderAt(): number | undefined {
    return this.#unknownToStore > 0 ? this.#newestOrderAt : undefined;
  }

  has(key: string): boolean {
    return this.#waiting.has(key);
  }

  recordOf(key: string): PaymentRecord | undefined {
    return this.#waiting.get(key)?.record;
  }

  /** Resolves, with the payment's record if that is known, once the command is on disk. */
  async add(name: PaymentName, command: Command, createdAt?: number): Promise<PaymentRecord | undefined> {
    const entry = { name, command, at: Math.floor(this.#needs.clock.now()), createdAt };
    let waiting = this.#waiting.get(name.key);
    if (!waiting || !changesNothing(entry, waiting)) {
      if (this.size >= limits.outageBacklog)
        throw new PaydrawError(
          "store_unavailable",
          `The store is down, and ${this.size} decisions and reports already wait for it.`,
        );
      waiting = this.#keep(entry);
      waiting.saved = this.#needs.file?.append(entry).catch((error: unknown) => {
        this.#drop(entry);
        throw error;
      });
    }
    const { record } = waiting;
    await waiting.saved;
    return record;
  }

  /** Takes back a write that got no answer. If this entry is lost, the attempt merely stays open until it is reported. */
  withdrawLater(name: PaymentName, revision: number): void {
    const entry: Entry = {
      name,
      command: { type: "withdraw", revision },
      at: Math.floor(this.#needs.clock.now()),
    };
    this.#keep(entry);
    this.#needs.file?.append(entry).catch(() => undefined);
  }

  /** Takes over what processes that have ended left on disk. */
  async adoptOrphanedFiles(): Promise<void> {
    const { file, notifier } = this.#needs;
    await file?.adopt(
      (entry) => this.#keep(entry),
      ({ message }) =>
        notifier.warn(
          "state_dir_unusable",
          `Decisions and reports from an outage wait in a file of \`stateDir\` that cannot be read (${message}). Mend that, and restart a router.`,
        ),
    );
  }

  replayAll(): Promise<void> {
    this.#replaying ??= this.#replayAll().finally(() => {
      this.#replaying = undefined;
    });
    return this.#replaying;
  }

  /** A payment's own commands must be stored before anything new is decided about it. */
  async replayOne(key: string): Promise<void> {
    const waiting = this.#waiting.get(key);
    if (!waiting) return;
    waiting.replaying ??= this.#replay(waiting).finally(() => {
      waiting.replaying = undefined;
    });
    await waiting.replaying;
  }

  async #replayAll(): Promise<void> {
    const keys = [...this.#waiting.keys()].values();
    let failure: unknown;
    const work = async (): Promise<void> => {
      for (const key of keys) {
        if (hasCode(failure, "store_unavailable")) return;
        await this.replayOne(key).catch((error: unknown) => {
          failure = error;
        });
      }
    };
    await Promise.all(Array.from({ length: Math.min(REPLAYED_AT_ONCE, this.#waiting.size) }, work));
    const dropped = this.#dropped.splice(0);
    if (dropped.length > 0)
      this.#needs.notifier.warn(
        "reports_dropped",
        `Dropped ${dropped.length} of the reports made during an outage. The first: ${dropped[0]}`,
      );
    await this.#needs.file?.removeIf(() => this.size === 0);
    if (failure) throw failure;
  }

  async #replay(waiting: Waiting): Promise<void> {
    const { clock, notifier } = this.#needs;
    const orphans = new Set<Entry>();
    const nextEntry = (): Entry | undefined => waiting.entries.find((entry) => !orphans.has(entry));
    const withdrawals = waiting.entries.map(({ command }) => command).filter((it) => it.type === "withdraw");
    let stored: PaymentRecord | undefined;
    let hasOpened = false;
    // More may be added meanwhile, if the store goes again.
    for (let entry = nextEntry(); entry; entry = nextEntry()) {
      try {
        stored = await this.#commit(entry, withdrawals);
        hasOpened ||= entry.command.type === "open";
      } catch (error) {
        if (!hasCode(error, "unknown_payment") && !hasCode(error, "invalid_report")) throw error;
        waiting.orphanedAt ??= clock.now();
        orphans.add(entry);
        if (clock.now() - waiting.orphanedAt < ORPHAN_WAIT_MS) continue;
        this.#dropped.push(error.message);
      }
      this.#drop(entry);
    }
    if (hasOpened && stored!.attempts.filter(isOpen).length > 1)
      notifier.warn(
        "routed_twice",
        `Payment ${JSON.stringify(idOf(stored!))} went to two channels during an outage: query both, and void one.`,
      );
  }

  /** A write that got no answer may land even after its withdrawal was tried, so each later entry looks for it again. */
  async #commit(entry: Entry, withdrawals: Withdrawal[]): Promise<PaymentRecord> {
    const { name, command, at } = entry;
    let next = command;
    const change = await this.#needs.repository.commit(name, {
      at,
      guess: command.type === "open" ? emptyRecord(name) : undefined,
      commandFor: (record) => withdrawals.find(({ revision }) => revision === record.revision) ?? next,
      // The attempt has been handed out, so it is recorded even if its cap or its rate limit has since filled.
      refused: (counter) => {
        const uncounted = isRateWindow(counter) ? { rated: undefined } : { reserved: undefined };
        if (next.type === "open") next = { ...next, attempt: { ...next.attempt, ...uncounted } };
      },
    });
    return change.command === next ? change.after : this.#commit(entry, withdrawals);
  }

  #keep(entry: Entry): Waiting {
    const waiting = this.#waiting.get(entry.name.key) ?? { entries: [] };
    this.#waiting.set(entry.name.key, waiting);
    this.#setEntries(entry.name, waiting, [...waiting.entries, entry]);
    return waiting;
  }

  #drop(entry: Entry): void {
    const waiting = this.#waiting.get(entry.name.key);
    if (!waiting) return;
    this.#setEntries(
      entry.name,
      waiting,
      waiting.entries.filter((other) => other !== entry),
    );
    if (waiting.entries.length === 0) this.#waiting.delete(entry.name.key);
  }

  /** Also updates each counter's `unsent`, so that the record counts against this router's share of its caps. */
  #setEntries(name: PaymentName, waiting: Waiting, entries: Entry[]): void {
    // A later entry may name the payment by a reference alone.
    const none = emptyRecord((entries[0] ?? waiting.entries[0])?.name ?? name);
    const record = recordFrom(none, entries);
    for (const { counter, amount } of this.#needs.counters.adds(waiting.record ?? none, record ?? none))
      counter.unsent = Math.max(0, counter.unsent + amount);
    this.size += entries.length - waiting.entries.length;
    this.#unknownToStore += Number(record !== undefined) - Number(waiting.record !== undefined);
    if (record) {
      // Other routers compare this with an order's `createdAt`, and the shop's clock may be ahead of the store's.
      const createdAt = entries.find((entry) => entry.createdAt !== undefined)?.createdAt ?? 0;
      this.#newestOrderAt = Math.max(this.#newestOrderAt, record.attempts[0]!.at, createdAt);
    }
    waiting.entries = entries;
    waiting.record = record;
  }
}

/** The entries tell a payment's whole past only if they start with its first attempt. */
function recordFrom(none: PaymentRecord, all: Entry[]): PaymentRecord | undefined {
  const entries = all.filter(({ command }) => command.type !== "withdraw");
  const first = entries[0]?.command;
  if (first?.type !== "open" || numberOf(first.attempt) > 1) return undefined;
  try {
    return entries.reduce((record, { command, at }) => transition(record, command, at).record, none);
  } catch {
    // A file that was taken over may hold a report on an attempt that another process made.
    return undefined;
  }
}

/** Whether the entry is a duplicate. It throws for a report that the payment's known record refuses. */
function changesNothing({ command, at }: Entry, { record, entries }: Waiting): boolean {
  if (record) return transition(record, command, at).record === record;
  const text = (it: Command): string =>
    JSON.stringify(it.type === "report" ? { ...it.report, latencyMs: undefined } : it);
  return entries.some((entry) => text(entry.command) === text(command));
}
