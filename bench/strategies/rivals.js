// Rival routers: a model from models.js behind `route` and `report`. Each sees an outcome the moment that it
// arrives, with no store in between, and knows every fee.
import { seeded } from "../../dist/apps/simulate/seeded.js";
import { feeShare, marginOf, termsOf } from "../../dist/strategies/terms.js";
import { decisionEngine, discountedThompson, fixedWeights, ownWindowUcb, sharedWindowUcb } from "./models.js";

const methods = [
  { name: "Envoy", model: fixedWeights, hasBreaker: true },
  { name: "DE", model: decisionEngine(false) },
  { name: "DE, reset", model: decisionEngine(true) },
  { name: "UCB, one window", model: sharedWindowUcb },
  { name: "UCB, own windows", model: ownWindowUcb },
  ...[400, 2_000, 10_000, 50_000].map((memory) => ({
    name: `Thompson ${memory}`,
    model: discountedThompson(memory),
    hasBreaker: true,
    isVariant: memory !== 2_000,
  })),
];

/**
 * When an order that is still unpaid is called lost. Counting a paid one at once is quicker, but flatters a channel
 * whose traffic has just grown, so a rival may wait and judge paid and unpaid orders at the same age.
 */
const deadlines = [1, 5].flatMap((minutes) => [
  { name: `${minutes} min`, lostAfterMs: minutes * 60_000 },
  { name: `all at ${minutes} min`, lostAfterMs: minutes * 60_000, waitsForAll: true, isVariant: true },
]);

/** In minor units. The generated scenarios change their rates at these amounts and at no others. */
const AMOUNT_BANDS = [10_000, 20_000, 50_000];

function splitBy(field) {
  const segmentOf =
    field === "amount"
      ? ({ amount }) => AMOUNT_BANDS.findLastIndex((from) => amount >= from)
      : ({ attributes }) => attributes[field];
  return { name: `by ${field}`, segmentOf };
}

/**
 * Every method in every set-up that suits the scenario. `told` is the field that matters in it, if one does.
 * The basic rivals have one Thompson sampler, and count a paid order at once.
 */
export function rivalsFor({ scenario, told }) {
  const splits = [{}];
  if (told) splits.push(splitBy(told));
  if (scenario.traffic.segments)
    splits.push({ name: "by segment", segmentOf: ({ method, country }) => `${method} ${country}` });
  return methods.flatMap((method) =>
    splits.flatMap((split) =>
      (scenario.expiry ? deadlines : [{}]).map((deadline) => ({
        name: [method.name, split.name, deadline.name].filter(Boolean).join(", "),
        isBasic: !method.isVariant && !deadline.isVariant,
        makeRouter: (...args) => rivalRouter({ ...method, ...split, ...deadline }, ...args),
      })),
    ),
  );
}

/**
 * Envoy's outlier detection: five faults in a row eject for 30 s times the count, which healthy time wears down.
 * Unpaid orders are common on a sound channel, so it takes twelve in a row, and they eject for the longest time.
 */
function breaker(count) {
  const hosts = Array.from({ length: count }, () => ({ faults: 0, unpaid: 0, ejections: 0, backAt: 0 }));
  return {
    /** With more than half of the channels out, it panics and lets all of them in. */
    isOut: (channel, now) =>
      hosts[channel].backAt > now && hosts.filter(({ backAt }) => backAt <= now).length >= count / 2,
    learn(channel, outcome, now) {
      const host = hosts[channel];
      if (host.backAt > now) return;
      host.faults = outcome === "failed" || outcome === "unknown" ? host.faults + 1 : 0;
      host.unpaid = outcome === "voided" ? host.unpaid + 1 : 0;
      if (host.faults < 5 && host.unpaid < 12) return;
      host.ejections = Math.max(0, host.ejections - Math.floor((now - host.backAt) / 10_000)) + 1;
      host.backAt = now + (host.unpaid > 0 ? 300_000 : Math.min(300_000, 30_000 * host.ejections));
      host.faults = host.unpaid = 0;
    },
  };
}

function rivalRouter(
  { model: makeModel, hasBreaker, segmentOf, lostAfterMs, waitsForAll },
  { table },
  clock,
  seed,
) {
  const random = seeded(-seed);
  const [terms, margin] = [termsOf(table), marginOf(table)];
  const weights = table.channels.map(({ weight = 1 }) => weight);
  const health = hasBreaker ? breaker(terms.length) : undefined;
  const models = new Map();
  const open = new Map();
  /** Orders that were `pending`, oldest first. Those before `judged` have met their deadline. */
  const orders = [];
  let judged = 0;

  function settle(attempt, outcome) {
    if (!open.delete(attempt.id)) return;
    attempt.model.learn(attempt.channel, outcome === "success" ? 1 : 0);
    health?.learn(attempt.channel, outcome, clock.now());
  }

  function judgeDueOrders() {
    for (; orders[judged]?.dueAt <= clock.now(); judged++)
      settle(orders[judged], orders[judged].outcome ?? "voided");
  }

  return {
    route(payment) {
      judgeDueOrders();
      const segment = segmentOf?.(payment);
      if (!models.has(segment)) models.set(segment, makeModel(weights, random));
      const model = models.get(segment);
      const worth = terms.map((own, channel) =>
        health?.isOut(channel, clock.now()) ? 0 : margin - feeShare(own, payment.amount, payment.currency),
      );
      const channel = model.choose(worth);
      open.set(payment.id, { id: payment.id, model, channel, dueAt: undefined, outcome: undefined });
      return { channel: terms[channel].id };
    },
    report({ paymentId, outcome }) {
      judgeDueOrders();
      const attempt = open.get(paymentId);
      if (!attempt) return;
      if (outcome === "pending") {
        if (!lostAfterMs) return;
        attempt.dueAt = clock.now() + lostAfterMs;
        orders.push(attempt);
      } else if (waitsForAll && attempt.dueAt) attempt.outcome = outcome;
      else settle(attempt, outcome);
    },
  };
}
