import { expect, onTestFinished } from "vitest";
import { createRouter, memoryStore } from "../../src/index.js";
import { manualClock } from "../../src/testing/index.js";

/** 10:00 on Monday 4 January 2027 in Shanghai. */
export const START = Date.parse("2027-01-04T10:00+08:00");
export const HOUR = 3_600_000;

export const weighted = (weights, rest = {}) => ({
  channels: Object.entries(weights).map(([id, weight]) => ({ id, weight })),
  ...rest,
});

/** A router that is closed when the test ends. */
export async function open(options) {
  const router = await createRouter(options);
  router.on("warning", () => {});
  onTestFinished(() => router.close());
  return router;
}

/** Routers on one memory store and one manual clock, with a fixed secret so that every run is the same. */
export async function fleet(table, { size = 1, start = START, ...options } = {}) {
  const clock = manualClock(start);
  const store = memoryStore();
  const routers = [];
  while (routers.length < size) routers.push(await open({ table, store, clock, secret: "test", ...options }));
  return { router: routers[0], routers, clock };
}

let lastId = 0;
export const payment = (traits = {}) => ({
  id: `order-${++lastId}`,
  amount: 100,
  currency: "CNY",
  ...traits,
});

/** Routes a payment and reports what `outcomeOf` its channel gives. */
export async function pay(router, outcomeOf, traits = {}) {
  const decision = await router.route(payment(traits));
  const outcome = typeof outcomeOf === "string" ? outcomeOf : outcomeOf(decision.channel);
  const { action } = await router.report({
    paymentId: decision.paymentId,
    attempt: decision.attempt,
    outcome,
  });
  return { ...decision, outcome, action };
}

export const channelOf = (router, id) => router.status().channels.find((channel) => channel.id === id);

export function heard(router, type) {
  const events = [];
  router.on(type, (event) => events.push(event));
  return events;
}

/** Each count is within six standard deviations of its share, which chance misses once in 500 million. */
export function expectShares(chosen, weights) {
  const counts = new Map();
  for (const channel of chosen) counts.set(channel, (counts.get(channel) ?? 0) + 1);
  const total = Object.values(weights).reduce((sum, weight) => sum + weight, 0);
  expect([...counts.keys()].filter((channel) => !(weights[channel] > 0))).toEqual([]);
  for (const [channel, weight] of Object.entries(weights)) {
    const share = weight / total;
    const slack = 6 * Math.sqrt(chosen.length * share * (1 - share)) + 3;
    expect(Math.abs((counts.get(channel) ?? 0) - chosen.length * share), channel).toBeLessThan(slack);
  }
}

export const picks = (router, count, traits?) =>
  Array.from({ length: count }, () => router.pick(traits).channel);

export async function routes(router, count, traits = {}) {
  const channels = [];
  while (channels.length < count) channels.push((await router.route(payment(traits))).channel);
  return channels;
}

export const until = (probe, timeout = 10_000) => expect.poll(probe, { timeout, interval: 10 });
