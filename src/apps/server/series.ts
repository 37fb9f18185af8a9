import { Alarm, type Clock, systemClock } from "../../clock.js";
import type { Router } from "../../router/types.js";
import { asShown, type ShownChannel } from "./as-shown.js";

type Reading = Pick<ShownChannel, "share" | "target" | "actualShare" | "successRate" | "p95LatencyMs">;

export interface Point {
  at: number;
  channels: Record<string, Reading>;
}

const FINE_SPAN_MS = 5 * 60_000;
const WHOLE_SPAN_MS = 60 * 60_000;
/** Of the points that are older than five minutes, one in this many is kept. */
const THINNING = 15;
/** A larger table is read less often than once a second, so the record's size has a bound. */
const READINGS_A_SECOND = 100;

/** The last hour of a router's status, for charts. */
export class Series {
  readonly #router: Pick<Router, "status">;
  readonly #clock: Clock;
  readonly #alarm: Alarm;
  readonly #fine: Point[] = [];
  readonly #coarse: Point[] = [];
  #aged = 0;

  constructor(router: Pick<Router, "status">, clock: Clock = systemClock) {
    this.#router = router;
    this.#clock = clock;
    this.#alarm = new Alarm(clock, () => this.#record());
    this.#record();
  }

  after(at: number): Point[] {
    return [...this.#coarse, ...this.#fine].filter((point) => point.at > at);
  }

  stop(): void {
    this.#alarm.stop();
  }

  #record(): void {
    const at = this.#clock.now();
    const { channels } = this.#router.status();
    this.#fine.push({ at, channels: Object.fromEntries(channels.map((c) => [c.id, reading(asShown(c))])) });
    while (this.#fine[0]!.at < at - FINE_SPAN_MS) {
      const point = this.#fine.shift()!;
      if (this.#aged++ % THINNING === 0) this.#coarse.push(point);
    }
    while (this.#coarse[0] && this.#coarse[0].at < at - WHOLE_SPAN_MS) this.#coarse.shift();
    this.#alarm.ringBy(at + 1000 * Math.max(1, channels.length / READINGS_A_SECOND));
  }
}

function reading({ share, target, actualShare, successRate, p95LatencyMs }: ShownChannel): Reading {
  return {
    share: short(share),
    target: target && short(target),
    actualShare: actualShare && short(actualShare),
    successRate: successRate && short(successRate),
    p95LatencyMs: p95LatencyMs && short(p95LatencyMs),
  };
}

function short(value: number): number {
  return Number(value.toPrecision(4));
}
