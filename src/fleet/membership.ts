import { randomBytes } from "node:crypto";
import type { Clock } from "../clock.js";
import type { PoolStore } from "../stores/store.js";

export const ROUTERS = "routers";

const HEARTBEAT_MS = 5_000;
const GONE_AFTER_MS = 3 * HEARTBEAT_MS;

/** The `ROUTERS` document. */
interface Routers {
  members: Member[];
  /** For each retention that a router has had, in milliseconds: until when payments were written under it. */
  retentions: Record<string, number>;
}

/** One router's slot. A router that joins takes the first free one. */
interface Member {
  id: string;
  seenAt: number;
  /** The sequence of the last write from this slot that the store acknowledged. */
  sequence: number;
  /** Set while the router has a backlog: the time of the latest decision in it. */
  backlogUntil?: number;
}

/** Tracks the routers of this pool by their heartbeats, and the latest acknowledged write of each. */
export class Membership {
  /** The index of this router's slot, which is its `writer` number. */
  place = 0;
  /** How many routers were last seen, this one included. */
  count = 1;
  /** The time of the latest decision that some other router has yet to store. */
  backlogUntil: number | undefined;
  #degradedAt = Number.NEGATIVE_INFINITY;
  readonly #id = randomBytes(6).toString("base64url");
  readonly #store: PoolStore;
  readonly #clock: Clock;
  readonly #keptMs: number;
  #retentions: Routers["retentions"] = {};

  /** `keptMs` is the least time for which this router keeps a payment. */
  constructor(store: PoolStore, clock: Clock, keptMs: number) {
    this.#store = store;
    this.#clock = clock;
    this.#keptMs = keptMs;
  }

  /** No payment routed from this time on has been deleted, whatever retention the router that wrote it had. */
  keptSince(): number {
    const now = this.#clock.now();
    let since = now - this.#keptMs;
    for (const [keptMs, until] of Object.entries(this.#retentions))
      since = Math.max(since, Math.min(now - Number(keptMs), until));
    return since;
  }

  /** Updates the count and the backlog time from the `ROUTERS` document, and returns each slot's sequence. */
  see(text: string | undefined, isDegraded: boolean): number[] {
    const { members, retentions } = parse(text);
    const others = members.filter((member) => member.id !== this.#id && this.#isPresent(member));
    // While the store takes no writes, all heartbeats go stale. So the count may not fall until one is due again.
    if (isDegraded) this.#degradedAt = performance.now();
    const mayDrop = performance.now() - this.#degradedAt >= HEARTBEAT_MS;
    this.count = Math.max(1 + others.length, mayDrop ? 0 : this.count);
    const backlogs = others.flatMap(({ backlogUntil }) => backlogUntil ?? []);
    this.backlogUntil = backlogs.length > 0 ? Math.max(...backlogs) : undefined;
    this.#retentions = retentions;
    return members.map(({ sequence }) => sequence);
  }

  /**
   * Writes this router's heartbeat if one is due. Resolves to false if another router wrote first and the caller must
   * try again at once. `mustWrite` forces a write, to prove that the store takes writes: a full one does not.
   */
  async heartbeat(
    text: string | undefined,
    {
      sequences,
      backlogUntil,
      mustWrite,
    }: { sequences: readonly number[]; backlogUntil?: number; mustWrite: boolean },
  ): Promise<boolean> {
    const { members } = parse(text);
    const now = this.#clock.now();
    const own = members.findIndex(({ id }) => id === this.#id);
    const isNew = own < 0 || !this.#isPresent(members[own]!);
    const free = members.findIndex((member) => !this.#isPresent(member));
    const place = own >= 0 ? own : free >= 0 ? free : members.length;
    const last = members[place];
    const sequence = Math.max(last?.sequence ?? 0, sequences[place] ?? 0);
    const mustAnnounce = isNew || last!.backlogUntil !== backlogUntil;
    if (!mustAnnounce && !mustWrite && sequence === last!.sequence && now - last!.seenAt < HEARTBEAT_MS)
      return true;

    const member = { id: this.#id, seenAt: now, sequence, backlogUntil };
    const isWritten = await this.#write(text, place, member, mustAnnounce);
    if (isWritten) this.place = place;
    return isWritten || !(mustAnnounce || mustWrite);
  }

  /** Frees this router's slot. If the write fails, the others count this router for a few seconds more. */
  async leave(sequences: readonly number[]): Promise<void> {
    const [text] = (await this.#store.read({ documents: [ROUTERS] })).documents;
    const { members } = parse(text);
    const place = members.findIndex(({ id }) => id === this.#id);
    const last = members[place];
    if (!last) return;
    const sequence = Math.max(last.sequence, sequences[place] ?? 0);
    await this.#write(text, place, { ...last, id: "", sequence }, true);
  }

  async #write(text: string | undefined, place: number, member: Member, announce: boolean): Promise<boolean> {
    const routers = parse(text);
    // A router that has written a payment since its last heartbeat may go on writing until it counts as gone.
    if (member.sequence > (routers.members[place]?.sequence ?? 0))
      routers.retentions[this.#keptMs] = this.#clock.now() + GONE_AFTER_MS;
    routers.members[place] = member;
    const set = { [ROUTERS]: JSON.stringify(routers) };
    return (await this.#store.change({ expect: { [ROUTERS]: text }, set, announce })) !== undefined;
  }

  #isPresent({ id, seenAt }: Member): boolean {
    return id !== "" && this.#clock.now() - seenAt < GONE_AFTER_MS;
  }
}

function parse(text: string | undefined): Routers {
  return text === undefined ? { members: [], retentions: {} } : JSON.parse(text);
}
