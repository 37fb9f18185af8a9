import type { Clock } from "../clock.js";
import { ifUnavailable } from "../errors.js";
import type { EventLog } from "../fleet/event-log.js";
import type { Notifier } from "../fleet/events.js";
import type { Feedback } from "../fleet/feedback.js";
import type { PoolStore } from "../stores/store.js";
import { type BreakerState, type Ejected, probeWaitMs } from "./breaker.js";

const HEALTH = "health";
/** It changes whenever `HEALTH` does and stays small, so that polling it is cheap. */
export const HEALTH_REVISION = "health:revision";
const FORMAT = 1;

type Standings = [channel: string, state: BreakerState][];

interface HealthDocument {
  format: number;
  revision: number;
  standings: Standings;
}

export interface Breaker {
  state: BreakerState;
  /** When that state began, by this router's clock, which may differ from the writer's. */
  since: number;
}

type Move = (state: BreakerState | undefined) => BreakerState | undefined;

interface Needs {
  store: PoolStore;
  clock: Clock;
  eventLog: EventLog;
  notifier: Notifier;
  feedback: Feedback;
}

/** Which channels are ejected or recovering: the fleet's one document of that, and this router's copy of it. */
export class HealthRegistry {
  /** The `HEALTH_REVISION` document as last seen. */
  revisionText: string | undefined;
  breakers = new Map<string, Breaker>();
  readonly #needs: Needs;
  #text: string | undefined;
  #revision = 0;
  #hasJoined = false;
  /** Channels that this router is moving now, so that a burst of faults makes one write. */
  readonly #moving = new Map<string, Promise<boolean>>();

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  ejection(channel: string): Ejected | undefined {
    const state = this.breakers.get(channel)?.state;
    return state?.state === "ejected" ? state : undefined;
  }

  /** When an ejected channel may next be probed. */
  probeAt(channel: string): number {
    const ejection = this.ejection(channel);
    return ejection ? this.breakers.get(channel)!.since + probeWaitMs(ejection) : Number.POSITIVE_INFINITY;
  }

  eject(channel: string, why: Pick<Ejected, "reason" | "cause" | "isUnpaid">): Promise<boolean> {
    return this.#move(channel, (state) => {
      // A failing check takes over an ejection by payments, since probes would then be wasted.
      if (state?.state === "ejected" && (state.cause === "check" || state.isUnpaid || why.cause !== "check"))
        return undefined;
      const at = this.#needs.clock.now();
      const distrustsCheck = state?.state === "recovering" ? state.isUnproven : undefined;
      return { state: "ejected", at, ejectedAt: at, probes: 0, ...why, distrustsCheck };
    });
  }

  restore(channel: string, isUnproven?: boolean): Promise<boolean> {
    return this.#move(channel, (state) =>
      state?.state === "ejected"
        ? { state: "recovering", at: this.#needs.clock.now(), isUnproven }
        : undefined,
    );
  }

  isMoving(channel: string): boolean {
    return this.#moving.has(channel);
  }

  /** True for the one caller in the fleet that gets to make the probe now due. */
  async claimProbe(channel: string): Promise<boolean> {
    if (this.isMoving(channel)) return false;
    return this.#move(channel, (state) => {
      const at = this.#needs.clock.now();
      if (state?.state !== "ejected" || at < this.probeAt(channel)) return undefined;
      return { ...state, at, ejectedAt: state.ejectedAt ?? state.at, probes: state.probes + 1 };
    });
  }

  /** Drops every other channel from the fleet's document, so one that is added again starts as active. */
  async keepOnly(channels: ReadonlySet<string>): Promise<void> {
    // A channel that appears during a retry may be of a table that this router has yet to see.
    const gone = new Set([...this.breakers.keys()].filter((id) => !channels.has(id)));
    while (this.#standings.some(([id]) => gone.has(id)))
      await this.#replace(this.#standings.filter(([id]) => !gone.has(id)));
  }

  /** Takes the store's document, or puts this one back where the store has lost it. */
  async refresh(): Promise<void> {
    const [text, revisionText] = (await this.#needs.store.read({ documents: [HEALTH, HEALTH_REVISION] }))
      .documents;
    if (!this.#adopt(text, revisionText)) {
      const set = { [HEALTH]: this.#text, [HEALTH_REVISION]: this.revisionText };
      await this.#needs.store.change({ expect: { [HEALTH]: text }, set, announce: true });
    }
    this.#hasJoined = true;
  }

  /** Gives a channel the state that `next` makes of its present one, if any. Of routers that try the same, one gets true. */
  async #move(channel: string, next: Move): Promise<boolean> {
    while (this.isMoving(channel)) await this.#moving.get(channel);
    const moving = this.#write(channel, next).catch(ifUnavailable(false));
    this.#moving.set(channel, moving);
    try {
      return await moving;
    } finally {
      this.#moving.delete(channel);
    }
  }

  async #write(channel: string, next: Move): Promise<boolean> {
    for (;;) {
      const before = this.breakers.get(channel)?.state;
      const after = next(before);
      if (!after) return false;
      const states = new Map(this.#standings).set(channel, after);
      if (await this.#replace([...states], eventOf(channel, before, after))) return true;
    }
  }

  get #standings(): Standings {
    return Array.from(this.breakers, ([id, { state }]) => [id, state]);
  }

  /** False if another router wrote first, whose document is then taken. */
  async #replace(standings: Standings, event?: HealthEvent): Promise<boolean> {
    const { store, clock, eventLog } = this.#needs;
    const document: HealthDocument = { format: FORMAT, revision: this.#revision + 1, standings };
    const [text, revisionText] = [JSON.stringify(document), `${document.revision}:${clock.now()}`];
    const isWritten = await store.change({
      expect: { [HEALTH]: this.#text },
      set: { [HEALTH]: text, [HEALTH_REVISION]: revisionText },
      append: event && eventLog.entry(...event),
      announce: true,
    });
    if (isWritten) this.#adopt(text, revisionText);
    else await this.refresh();
    return Boolean(isWritten);
  }

  /** False if the document is older than the one held. */
  #adopt(text: string | undefined, revisionText: string | undefined): boolean {
    const { clock, feedback, notifier } = this.#needs;
    if (text === this.#text) return true;
    const document: HealthDocument | undefined = text && JSON.parse(text);
    if (!document || document.revision < this.#revision) return false;

    const now = clock.now();
    const before = this.breakers;
    this.#text = text;
    this.revisionText = revisionText;
    this.#revision = document.revision;
    this.breakers = new Map(
      document.standings.map(([id, state]) => {
        const known = before.get(id);
        if (known && JSON.stringify(known.state) === JSON.stringify(state)) return [id, known];
        return [id, { state, since: this.#hasJoined ? now : Math.min(now, state.at) }];
      }),
    );
    feedback.emit("health");
    for (const [id, { state }] of this.#hasJoined ? this.breakers : []) {
      const event = eventOf(id, before.get(id)?.state, state);
      if (event) notifier.emit(event[0], event[1] as never);
    }
    return true;
  }
}

type HealthEvent = [type: "ejected" | "recovered", event: { channel: string; reason?: string }];

function eventOf(
  channel: string,
  before: BreakerState | undefined,
  after: BreakerState,
): HealthEvent | undefined {
  const wasOut = before?.state === "ejected";
  if (after.state === "ejected") return wasOut ? undefined : ["ejected", { channel, reason: after.reason }];
  return wasOut ? ["recovered", { channel }] : undefined;
}
