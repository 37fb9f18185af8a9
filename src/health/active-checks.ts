import querystring from "node:querystring";
import { Alarm, type Clock } from "../clock.js";
import type { PoolStore } from "../stores/store.js";
import { parseDuration } from "../table/duration.js";
import type { Channel } from "../table/types.js";
import type { FaultMonitor } from "./fault-monitor.js";
import type { HealthRegistry } from "./registry.js";

const DEFAULT_EVERY_MS = 5_000;
const LONGEST_WAIT_MS = 5_000;
/** One failure may be a blip, or the checking router's own network. */
const FAILURES_TO_EJECT = 2;
const FORMAT = 1;

export type HealthCheck = (channel: Channel, signal: AbortSignal) => boolean | Promise<boolean>;

interface Needs {
  registry: HealthRegistry;
  faults: FaultMonitor;
  store: PoolStore;
  clock: Clock;
}

/** The fleet's latest check of one channel. */
interface Turn {
  format: number;
  number: number;
  failures: number;
}

interface Watch {
  channel: Channel;
  everyMs: number;
  alarm: Alarm;
  /** The turn's number when this router last looked. If it has moved on, another router is checking. */
  lastSeen?: number;
}

/** Checks channels on a timer, about once a period for the whole fleet. */
export class ActiveChecks {
  #option: HealthCheck | false | undefined;
  readonly #needs: Needs;
  readonly #watches = new Map<string, Watch>();
  /** Aborts each check under way. */
  readonly #running = new Set<() => void>();

  constructor(option: HealthCheck | false | undefined, needs: Needs) {
    this.#option = option;
    this.#needs = needs;
  }

  watches(channel: string): boolean {
    return this.#watches.has(channel);
  }

  /** A table that is edited every few seconds must not keep putting the checks off. */
  follow(channels: Channel[]): void {
    const checked = channels.filter(
      ({ healthCheck, status }) => (this.#option ?? healthCheck) && status !== "disabled",
    );
    const ids = new Set(checked.map(({ id }) => id));
    for (const [id, { alarm }] of this.#watches) {
      if (ids.has(id)) continue;
      alarm.stop();
      this.#watches.delete(id);
    }
    for (const channel of checked) {
      const every = channel.healthCheck?.every;
      const everyMs = every === undefined ? DEFAULT_EVERY_MS : parseDuration(every);
      const watch = this.#watches.get(channel.id) ?? {
        alarm: new Alarm(this.#needs.clock, () => this.#tick(channel.id)),
      };
      this.#watches.set(channel.id, Object.assign(watch, { channel, everyMs }));
      watch.alarm.ringBy(this.#needs.clock.now() + everyMs);
    }
  }

  stop(): void {
    this.#option = false;
    this.follow([]);
    for (const abort of this.#running) abort();
  }

  async #tick(id: string): Promise<void> {
    const watch = this.#watches.get(id)!;
    const next = this.#needs.clock.now() + watch.everyMs;
    await this.#takeTurn(watch).finally(() => watch.alarm.ringBy(next));
  }

  async #takeTurn(watch: Watch): Promise<void> {
    const { id } = watch.channel;
    const name = `check:${id}`;
    const [text] = (await this.#needs.store.read({ documents: [name] })).documents;
    const last: Turn = text === undefined ? { format: FORMAT, number: 0, failures: 0 } : JSON.parse(text);
    const isTaken = watch.lastSeen !== undefined && watch.lastSeen !== last.number;
    watch.lastSeen = last.number;
    if (isTaken) return;

    const passed = await this.#passes(watch);
    if (!this.#watches.has(id)) return;
    const turn: Turn = { ...last, number: last.number + 1, failures: passed ? 0 : last.failures + 1 };
    const change = {
      expect: { [name]: text },
      set: { [name]: JSON.stringify(turn) },
      keepMs: 10 * watch.everyMs,
    };
    if (!(await this.#needs.store.change(change))) return;
    watch.lastSeen = turn.number;
    if (passed) await this.#needs.faults.checkPassed(id);
    else if (turn.failures >= FAILURES_TO_EJECT)
      await this.#needs.registry.eject(id, { reason: "its health check fails", cause: "check" });
  }

  /** The deadline is in real time, since a manual clock stands still while it waits for a check. */
  async #passes({ channel, everyMs }: Watch): Promise<boolean> {
    const check = this.#option || answersOk;
    const control = new AbortController();
    const abort = (): void => control.abort();
    const aborted = new Promise<false>((resolve) =>
      control.signal.addEventListener("abort", () => resolve(false)),
    );
    const timer = setTimeout(abort, Math.min(everyMs, LONGEST_WAIT_MS));
    this.#running.add(abort);
    try {
      return await Promise.race([check(structuredClone(channel), control.signal), aborted]);
    } catch {
      return false;
    } finally {
      clearTimeout(timer);
      this.#running.delete(abort);
    }
  }
}

/** A redirect is not followed: the table names the one address that may be asked. */
const answersOk: HealthCheck = async ({ healthCheck }, signal) => {
  const url = new URL(healthCheck!.url);
  // A password may have a bare "%" in it, on which `decodeURIComponent` would throw.
  const login = querystring.unescape(`${url.username}:${url.password}`);
  const headers: Record<string, string> =
    login === ":" ? {} : { authorization: `Basic ${Buffer.from(login).toString("base64")}` };
  url.username = url.password = "";
  const response = await fetch(url, { signal, headers, redirect: "manual" });
  await response.body?.cancel();
  return response.ok;
};
