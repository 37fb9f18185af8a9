import { randomUUID } from "node:crypto";
import { Alarm, type Clock, systemClock } from "../../../clock.js";
import { hasCode } from "../../../errors.js";
import type { FleetEvent, Router } from "../../../router/types.js";
import type { PoolStore, Store } from "../../../stores/store.js";
import { noListener } from "../../../stores/store.js";
import {
  type Delivery,
  nextDue,
  OUTBOX_FORMAT,
  type Outbox,
  replacing,
  retried,
  withEvents,
} from "./outbox.js";
import { type AlertFormat, POST_TIMEOUT_MS, type Webhook, webhookFor } from "./webhook.js";

export interface AlertOptions {
  router: Router;
  /** The router's own store. */
  store: Store;
  url: string;
  /** Default: a chat robot's format if the URL is recognised as one, and otherwise `json`. */
  format?: AlertFormat;
  /** Signs each alert. Default: `PAYDRAW_WEBHOOK_SECRET`. */
  secret?: string;
  clock?: Clock;
  /** Called for each failed try. Default: `process.emitWarning`. */
  warn?: (message: string) => void;
}

export interface Alerts {
  /** Waits for the alert under way. The others stay in the store, for the next sender. */
  close(): Promise<void>;
}

const OUTBOX = "alerts";
/** The lock that a sender holds while it sends. The store expires it, so senders need not agree on the time. */
const CLAIM = "alerts-claim";
const CLAIM_MS = 2 * POST_TIMEOUT_MS;
const LOOK_EVERY_MS = 500;
/** When a fleet's first sender starts, it skips events that are older than this. */
const LOOK_BACK_MS = 60_000;

/** Posts each of the fleet's events to a webhook, once, however many processes do the same. */
export async function sendAlerts(options: AlertOptions): Promise<Alerts> {
  const { router, store, url, format, secret = process.env.PAYDRAW_WEBHOOK_SECRET } = options;
  const { clock = systemClock, warn = (message) => process.emitWarning(message) } = options;
  const webhook = webhookFor(router, { url, format, secret });
  const { pool } = router.status();
  // The router's own handle already warns of what is wrong with the store.
  return new Sender({ router, store: await store.open(pool, clock, noListener), webhook, clock, warn });
}

interface Parts {
  router: Router;
  store: PoolStore;
  webhook: Webhook;
  clock: Clock;
  warn(message: string): void;
}

class Sender implements Alerts {
  readonly #parts: Parts;
  readonly #alarm: Alarm;
  readonly #since: number;
  /** What was last seen waiting, to put back in a store that loses its data. */
  #pending: Delivery[] = [];
  #round: Promise<void> | undefined;
  #closed = false;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#since = parts.clock.now() - LOOK_BACK_MS;
    this.#alarm = new Alarm(parts.clock, () => (this.#round = this.#work()));
    this.#alarm.ringBy(parts.clock.now());
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#alarm.stop();
    await this.#round;
    await this.#parts.store.close();
  }

  async #work(): Promise<void> {
    try {
      while (!this.#closed && (await this.#step()));
    } catch (error) {
      if (!hasCode(error, "store_unavailable")) this.#parts.warn(`alerts: ${(error as Error).message}`);
    }
    this.#alarm.ringBy(this.#parts.clock.now() + LOOK_EVERY_MS);
  }

  /** Queues new events, or else sends one message. Gives false when there is nothing to do. */
  async #step(): Promise<boolean> {
    const { store, clock } = this.#parts;
    const [stored, claim] = (await store.read({ documents: [OUTBOX, CLAIM] })).documents;
    const outbox: Outbox = stored ? JSON.parse(stored) : { format: OUTBOX_FORMAT, pending: this.#pending };
    if (outbox.format !== OUTBOX_FORMAT) throw new Error("a newer paydraw keeps them: upgrade this one");
    this.#pending = outbox.pending;
    if (claim !== undefined) return false;
    const expect = { [OUTBOX]: stored, [CLAIM]: undefined };

    const events = await this.#unseen(outbox);
    if (stored === undefined || events.length > 0) {
      const wanted = stored ? events : events.filter(({ at }) => Date.parse(at) >= this.#since);
      const last = events.at(-1);
      const next = { ...withEvents(outbox, wanted), seen: last && { number: last.number, at: last.at } };
      await store.change({ expect, set: { [OUTBOX]: JSON.stringify(next) } });
      return true;
    }

    const due = nextDue(outbox, clock.now());
    if (due.length === 0) return false;
    const mine = randomUUID();
    if (!(await store.change({ expect, set: { [CLAIM]: mine }, keepMs: CLAIM_MS }))) return false;
    const next = await this.#send(outbox, due);
    this.#pending = next.pending;
    await store.change({
      expect: { [CLAIM]: mine },
      set: { [OUTBOX]: JSON.stringify(next), [CLAIM]: undefined },
    });
    return true;
  }

  async #unseen({ seen }: Outbox): Promise<FleetEvent[]> {
    const { router } = this.#parts;
    if (!seen) return router.events();
    const [first, ...rest] = await router.events(seen.number - 1);
    return first?.number === seen.number && first.at === seen.at ? rest : router.events();
  }

  /** Posts one message, and gives the outbox as it is afterwards. */
  async #send(outbox: Outbox, due: Delivery[]): Promise<Outbox> {
    const { webhook, clock, warn } = this.#parts;
    const { count, refusal } = await webhook.post(
      due.map(({ event }) => event),
      clock.now(),
    );
    const sent = due.slice(0, count);
    const now = clock.now();
    const waitMs = refusal?.waitMs ?? webhook.gapMs;
    const paced = { ...outbox, quietUntil: waitMs > 0 ? now + waitMs : undefined };
    if (!refusal) return replacing(paced, sent, []);

    // A rate limit is no fault of these alerts, and uses up none of their tries.
    const next = refusal.waitMs ? sent : sent.flatMap((delivery) => retried(delivery, now));
    const which = sent.map(({ event }) => `${event.type} alert ${event.number}`).join(", ");
    warn(
      `the webhook did not take ${which} (${refusal.why}): ${next.length > 0 ? "will try again" : "gave up"}`,
    );
    return replacing(paced, sent, next);
  }
}
