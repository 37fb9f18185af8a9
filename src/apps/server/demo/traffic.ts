import { systemClock } from "../../../clock.js";
import { PaydrawError } from "../../../errors.js";
import type { Outcome, Payment } from "../../../payments/types.js";
import type { Router } from "../../../router/types.js";
import { normal } from "../../simulate/seeded.js";

const TICK_MS = 50;
const PAYMENTS_A_SECOND = 40;

/** Far shorter than a real shop's, as are the payers' times, so that a visitor need not wait long. */
const EXPIRY_MS = 60_000;

/** The part of the paid orders that is refunded. */
export const REFUND_RATE = 0.015;

const banks = ["icbc", "ccb", "abc", "boc", "cmb"];

/** The ids of the channels that the visitor has broken or blocked. */
export interface Troubles {
  /** These fail every call. */
  broken: Set<string>;
  /** These open orders as usual, and nobody can pay them. */
  blocked: Set<string>;
}

interface Habits {
  latencyMs: number;
  /** The median time that a payer takes. */
  payerMs: number;
  conversion: number;
}

const habitsByProvider = new Map<string | undefined, Habits>([
  ["alipay", { latencyMs: 120, payerMs: 3_000, conversion: 0.86 }],
  ["wechat", { latencyMs: 160, payerMs: 3_000, conversion: 0.83 }],
  ["unionpay", { latencyMs: 340, payerMs: 4_000, conversion: 0.78 }],
  ["paypal", { latencyMs: 620, payerMs: 5_000, conversion: 0.72 }],
]);
const usualHabits: Habits = { latencyMs: 250, payerMs: 4_000, conversion: 0.8 };

export function habitsOf(provider: string | undefined, bank?: unknown): Habits {
  const habits = habitsByProvider.get(provider) ?? usualHabits;
  // One bank's cards rarely work on one channel, which the router finds out by itself.
  return provider === "unionpay" && bank === "icbc" ? { ...habits, conversion: 0.12 } : habits;
}

/** Simulated payers and providers, who use the router as a real checkout would. */
export class Traffic {
  readonly #router: Router;
  readonly #troubles: Troubles;
  readonly #timer = setInterval(() => this.#tick(), TICK_MS);
  #stopped = false;
  #orders = 0;

  constructor(router: Router, troubles: Troubles) {
    this.#router = router;
    this.#troubles = troubles;
  }

  stop(): void {
    this.#stopped = true;
    clearInterval(this.#timer);
  }

  #tick(): void {
    const swell = 1 + 0.25 * Math.sin(Date.now() / 20_000);
    const arrivals = Math.floor((PAYMENTS_A_SECOND * swell * TICK_MS) / 1000 + Math.random());
    for (let n = 0; n < arrivals; n++) void this.#checkout();
  }

  async #checkout(): Promise<void> {
    const expiresAt = Date.now() + EXPIRY_MS;
    // Most amounts are near 100 CNY, and a few are thousands.
    const payment: Payment = {
      id: `order-${++this.#orders}`,
      amount: logNormal(10_000, 1.3),
      currency: "CNY",
      attributes: { bank: banks[Math.floor(Math.random() * banks.length)]! },
      expiresAt,
    };
    try {
      while (!this.#stopped) {
        const { paymentId, attempt, channel, provider } = await this.#router.route(payment);
        const habits = habitsOf(provider, payment.attributes!.bank);
        const latencyMs = logNormal(habits.latencyMs, 0.35);
        await wait(latencyMs);
        const outcome = this.#troubles.broken.has(channel) ? "failed" : "pending";
        const { action } = await this.#router.report({ paymentId, attempt, outcome, latencyMs });
        if (action === "retry") continue;
        if (action !== "query") return;

        const ending = await this.#payer(channel, habits, expiresAt);
        await this.#router.report({ paymentId, attempt, outcome: ending });
        if (ending === "success" && Math.random() < REFUND_RATE)
          await this.#router.refund({ paymentId, id: `refund-${paymentId}`, amount: payment.amount! });
        return;
      }
    } catch (error) {
      // The visitor may well take every channel out, and the payer then goes away.
      if (!(error instanceof PaydrawError)) throw error;
    }
  }

  /** Waits until the order is paid, or has expired and is closed. */
  async #payer(channel: string, { payerMs, conversion }: Habits, expiresAt: number): Promise<Outcome> {
    await wait(Math.min(logNormal(payerMs, 0.6), expiresAt - Date.now()));
    if (Math.random() < conversion && !this.#troubles.blocked.has(channel)) return "success";
    await wait(expiresAt - Date.now());
    return "voided";
  }
}

function wait(ms: number): Promise<void> {
  return new Promise((resolve) => systemClock.after(ms, resolve));
}

export function logNormal(median: number, spread: number): number {
  return Math.ceil(median * Math.exp(spread * normal(Math.random)));
}
