// What happened before the demo began, so that its first page of money and of payments is not empty.

import { DAY_MS, systemClock } from "../../../clock.js";
import { createRouter } from "../../../index.js";
import { PaymentCounters } from "../../../payments/counters.js";
import { type Attempt, emptyRecord } from "../../../payments/record.js";
import type { Outcome } from "../../../payments/types.js";
import type { RouterOptions } from "../../../router/types.js";
import type { Add, Store } from "../../../stores/store.js";
import { noListener } from "../../../stores/store.js";
import { HOUR_MS, MINUTE_MS, momentOf } from "../../../table/calendar.js";
import { feeOn, parseFee } from "../../../table/fee.js";
import type { Channel } from "../../../table/types.js";
import { manualClock } from "../../../testing/manual-clock.js";
import { demoTable } from "./table.js";
import { habitsOf, logNormal, REFUND_RATE } from "./traffic.js";

const DAYS = 45;
/** For each unit of a channel's weight, in an average hour. */
const ORDERS_AN_HOUR = 100;
const AVERAGE_AMOUNT = 23_000;

/** Adds some weeks of totals. As in a real pool, the records behind them are no longer kept. */
export async function addPastTotals(store: Store, pool: string): Promise<void> {
  const counters = new PaymentCounters();
  const adds: Add[] = [];
  const thisHour = Math.floor(Date.now() / HOUR_MS) * HOUR_MS;
  for (let at = thisHour - DAYS * DAY_MS; at < thisHour; at += HOUR_MS)
    for (const channel of demoTable.channels) adds.push(...hourOf(channel, at, counters));

  const handle = await store.open(pool, systemClock, noListener);
  await handle.change({ adds });
  await handle.close();
}

/** Counts an unpaid, a paid and a refunded order, each as many times as the hour had such orders. */
function hourOf({ id, weight, fee, provider }: Channel, at: number, counters: PaymentCounters): Add[] {
  const { day, msOfDay } = momentOf(at, demoTable.timezone);
  // Trade is lowest at four in the morning, and swells over the week.
  const swell =
    (1 - 0.8 * Math.cos((2 * Math.PI * (msOfDay - 4 * HOUR_MS)) / DAY_MS)) *
    (1 + 0.15 * Math.cos((2 * Math.PI * (day - 2)) / 7));
  const orders = logNormal(ORDERS_AN_HOUR * weight! * swell, 0.15);
  const paid = Math.round(orders * habitsOf(provider).conversion);
  const refunded = Math.floor(paid * REFUND_RATE + Math.random());

  const amount = logNormal(AVERAGE_AMOUNT, 0.1);
  const terms = { channel: id, reference: id, amount, currency: "CNY", at, expiresAt: at, day };
  const unpaid: Attempt = { ...terms, reported: ["voided"] };
  const success: Attempt = {
    ...terms,
    reported: ["success"],
    answeredAt: at,
    fee: feeOn(parseFee(fee!), amount, "CNY"),
  };
  const none = emptyRecord({ key: id });
  return [
    { times: orders - paid, attempts: [unpaid] },
    { times: paid - refunded, attempts: [success] },
    { times: refunded, attempts: [success], refunds: [{ id, reference: id, amount, at, day }] },
  ].flatMap(({ times, ...order }) =>
    counters
      .adds(none, { ...none, ...order })
      .map((add) => ({ counter: add.counter, amount: add.amount * times })),
  );
}

/** Adds one payment of each kind that needs attention, through a router whose clock is set in the past. */
export async function addTroubledPayments(options: RouterOptions): Promise<void> {
  const clock = manualClock(Date.now() - 40 * MINUTE_MS);
  const router = await createRouter({ ...options, clock });
  const attempt = async (id: string, amount: number, outcome: Outcome): Promise<string> => {
    const { reference } = await router.route({
      id,
      amount,
      currency: "CNY",
      expiresAt: clock.now() + 10 * MINUTE_MS,
    });
    await router.report({ reference, outcome });
    await clock.advance(1_000);
    return reference;
  };

  // Its callback never came.
  await attempt("app-7301", 32_800, "pending");
  await clock.advance(3 * MINUTE_MS);
  // A call that seemed to have failed had taken the money after all.
  const late = await attempt("app-7355", 12_900, "failed");
  await attempt("app-7355", 12_900, "success");
  await router.report({ reference: late, outcome: "success" });
  await clock.advance(7 * MINUTE_MS);
  const reference = await attempt("app-7418", 89_900, "pending");
  await router.report({ reference, outcome: "success", amount: 899, currency: "CNY" });
  await router.close();
}
