import { readdirSync, readFileSync } from "node:fs";
import { load } from "js-yaml";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { play } from "../../src/apps/simulate/play.js";
import { parseScenario } from "../../src/apps/simulate/scenario.js";
import { simulate } from "../../src/apps/simulate/simulate.js";
import { World } from "../../src/apps/simulate/world.js";
import { manualClock } from "../../src/testing/index.js";

const base = {
  table: {
    channels: [
      { id: "a", weight: 1, fee: "1% + 0.10 USD" },
      { id: "b", weight: 1, fee: "2%" },
    ],
  },
  duration: "2m",
  traffic: { rate: "30/s", amount: "10 USD" },
  channels: { a: { success: "90%" }, b: { success: "70%", faults: "2%", timeouts: "1%", late: "5s" } },
};
const weighted = (changes: object) =>
  simulate(parseScenario({ ...base, ...changes }), { strategies: ["weighted"] });

test("orders that a scenario leaves open raise no warning", async () => {
  const emitWarning = vi.spyOn(process, "emitWarning");
  onTestFinished(() => emitWarning.mockRestore());
  const channels = { a: { conversion: "50%" }, b: { conversion: "50%" } };
  const { payments } = await weighted({ duration: "3h", traffic: { rate: "1/min" }, channels });
  expect(payments).toBeGreaterThan(100);
  expect(emitWarning).not.toHaveBeenCalled();
});

test("a scenario whose table names merchants is refused before it runs", () => {
  const table = { channels: base.table.channels.map((channel) => ({ ...channel, merchant: "m1" })) };
  expect(() => parseScenario({ ...base, table })).toThrow(/cannot have merchants/);
});

test("a seed repeats its result, and another gives another", async () => {
  const scenario = parseScenario({ ...base, duration: "20s" });
  const first = await simulate(scenario, { seed: 7 });
  expect(await simulate(scenario, { seed: 7 })).toEqual(first);
  expect((await simulate(scenario, { seed: 8 })).payments).not.toBe(first.payments);
});

test("the books add up", async () => {
  const progress: number[] = [];
  const { payments, oracle, strategies } = await simulate(parseScenario(base), {
    onProgress: (done) => progress.push(done),
  });
  const [fixed, , adaptive] = strategies;
  expect(payments / 3_600).toBeCloseTo(1, 1);
  expect(oracle.shares).toEqual([1, 0]);
  expect(oracle.successRate).toBeCloseTo(0.9, 1);
  expect(oracle.volume).toEqual({ USD: oracle.successes * 1_000 });
  expect(oracle.fees).toEqual({ USD: oracle.successes * 20 });
  expect(fixed!.lost).toBe(oracle.successes - fixed!.successes);
  expect(fixed!.lost / payments).toBeCloseTo((0.9 - 0.7 * 0.98 * 0.99) / 2, 1);
  expect(adaptive!.lost).toBeLessThan(fixed!.lost / 5);
  expect(progress).toEqual([1 / 3, 2 / 3, 1]);
});

test("changes start, ramp, end and repeat", async () => {
  const changes = [{ at: "10s", for: "10s", every: "30s", success: "0%" }];
  const ramp = [{ at: "20s", over: "20s", for: "60s", success: "50%" }];
  const { truth, stepMs } = await weighted({
    channels: { a: { success: "100%", changes }, b: { success: "100%", changes: ramp } },
  });
  expect(stepMs).toBe(1_000);
  expect([9, 10, 19, 20, 40, 50].map((second) => truth[0]![second])).toEqual([1, 0, 0, 1, 0, 1]);
  expect([20, 30, 40, 80, 90, 100].map((second) => truth[1]![second])).toEqual([1, 0.75, 0.5, 0.5, 0.75, 1]);
});

test("the oracle keeps to what the table allows, and payments that nobody takes are counted", async () => {
  const maintenance = { from: "2027-03-01T00:01", to: "2027-03-01T00:02" };
  const channels = [
    { id: "a", maintenance, accepts: { method: "card" } },
    { id: "b", accepts: { method: "card" } },
  ];
  const { oracle, strategies, payments } = await weighted({
    table: { timezone: "Asia/Shanghai", channels },
    traffic: { rate: "30/s", segments: [{ method: "card" }, { method: "cash" }] },
  });
  expect(oracle.shares.map((share) => Math.round(share * 4))).toEqual([1, 1]);
  expect(oracle.unrouted / payments).toBeCloseTo(0.5, 1);
  expect(strategies[0]!.unrouted).toBe(oracle.unrouted);
});

describe("payers who take their time or walk away", () => {
  const qr = (rest: object) =>
    parseScenario({
      table: { channels: [{ id: "a" }] },
      duration: "20m",
      traffic: { rate: "2/s" },
      channels: { a: { conversion: "70%", late: "18s" } },
      ...rest,
    });

  /** What a router is told of each order made in the first ten minutes, and how long after it was made. */
  async function orders(scenario) {
    const clock = manualClock(scenario.start);
    const all = new Map();
    const router = {
      async route({ id, expiresAt }) {
        all.set(id, { at: clock.now(), expiresAt, outcomes: [] });
        return { channel: "a" };
      },
      async report({ paymentId, outcome }) {
        const order = all.get(paymentId);
        order.outcomes.push(outcome);
        order.tookMs = clock.now() - order.at;
      },
    };
    await play(scenario, new World(scenario, 1), router, clock, () => {});
    return [...all.values()].filter(({ at }) => at < scenario.start + 600_000);
  }
  const story = ({ outcomes }) => outcomes.join(" ");

  test("an order is pending, and is paid by its expiry or never heard of again", async () => {
    const all = await orders(qr({ expiry: "1m" }));
    const times = all.filter((order) => story(order) === "pending success").map(({ tookMs }) => tookMs);
    expect(new Set(all.map(story))).toEqual(new Set(["pending success", "pending"]));
    expect(times.length / all.length).toBeCloseTo(0.7, 1);
    expect(times.sort((a, b) => a - b)[times.length >> 1] / 18_000).toBeCloseTo(1, 0.7);
    expect(times.at(-1)).toBe(60_000);
    expect(all.every(({ at, expiresAt }) => expiresAt === at + 60_000)).toBe(true);
  });

  test("a shop may report the unpaid ones as voided when they expire", async () => {
    const all = await orders(qr({ expiry: "5m", reportsVoided: true }));
    const unpaid = all.filter((order) => story(order) !== "pending success");
    expect(new Set(unpaid.map((order) => `${story(order)} ${order.tookMs}`))).toEqual(
      new Set(["pending voided 300000"]),
    );
  });

  test("a blocked account still opens orders, and none is paid", async () => {
    const changes = [{ at: "5m", conversion: "0%" }];
    const scenario = qr({ channels: { a: { conversion: "70%", late: "18s", changes } } });
    const later = (await orders(scenario)).filter(({ at }) => at >= scenario.start + 300_000);
    expect(new Set(later.map(story))).toEqual(new Set(["pending"]));
  });
});

describe("a channel whose rate depends on the payment", () => {
  const traffic = {
    rate: "30/s",
    amount: { median: "10 USD", p95: "100 USD" },
    attributes: { bank: { icbc: 1, ccb: 3 }, customer: 1_000 },
  };
  const refusing = (when: object) =>
    weighted({
      traffic,
      channels: { a: { success: "100%", changes: [{ when, success: "0%" }] }, b: { success: "100%" } },
    });

  test("loses more in money than in payments when it refuses large amounts", async () => {
    const { oracle, strategies, payments } = await refusing({ amount: { min: "100 USD" } });
    const [{ lost, moneyLost, volume, fees }] = strategies;
    expect(lost / payments).toBeCloseTo(0.05 / 2, 1.7);
    expect(moneyLost.USD).toBe(oracle.volume.USD - oracle.fees.USD - (volume.USD - fees.USD));
    expect(moneyLost.USD / oracle.volume.USD).toBeGreaterThan((4 * lost) / payments);
  });

  test("fails one bank's payments, which the oracle sends elsewhere", async () => {
    const { oracle, strategies, payments } = await refusing({ attributes: { bank: "icbc" } });
    expect(oracle.successes).toBe(payments);
    expect(strategies[0]!.lost / payments).toBeCloseTo(0.25 / 2, 1.4);
  });

  test("the oracle keeps to a table's limits on amounts", async () => {
    const { oracle } = await weighted({
      table: { channels: [{ id: "a", accepts: { amount: { max: "10 USD" } } }, { id: "b" }] },
      traffic,
    });
    expect(oracle.shares[0]).toBeCloseTo(0.5, 1);
  });
});

test("a scenario with no traffic gives zeros", async () => {
  const { payments, strategies } = await weighted({ traffic: { rate: "0/s" } });
  expect([payments, strategies[0]!.successRate]).toEqual([0, 0]);
});

test.each(readdirSync("examples/scenarios"))("the example %s is sound", (file) => {
  expect(parseScenario(load(readFileSync(`examples/scenarios/${file}`, "utf8"))).duration).toBeGreaterThan(0);
});

describe("a bad scenario is refused with the place and the cause", () => {
  const a = (rest: object) => ({ channels: { ...base.channels, a: { success: "90%", ...rest } } });
  test.each([
    [{ duration: undefined }, "duration: is missing"],
    [{ durration: "1h" }, 'did you mean "duration"?'],
    [{ traffic: { rate: 10 } }, 'traffic.rate: "10" is not a rate'],
    [{ traffic: { rate: "99999999/s" } }, "traffic.rate: makes more than 1,000,000,000 payments"],
    [{ table: { channels: [{ id: "a" }, { id: "a" }] } }, "table.channels[1].id"],
    [{ channels: { a: base.channels.a } }, "channels.b: is missing"],
    [{ channels: { ...base.channels, c: base.channels.a } }, "channels.c: is not in the table"],
    [a({ success: 0.9 }), "channels.a.success"],
    [
      a({ changes: [{ when: { method: "crad" }, success: "1%" }] }),
      "channels.a.changes[0].when: matches no segment",
    ],
    [a({ success: undefined }), "channels.a: needs success or conversion"],
    [a({ changes: [{ when: { attributes: { bank: "icbc" } }, success: "1%" }] }), "when: matches no segment"],
    [a({ changes: [{ when: { amount: { min: "5 EUR" } }, success: "1%" }] }), "when: matches no segment"],
    [{ reportsVoided: "yes" }, "reportsVoided: must be true or false"],
    [{ traffic: { rate: "1/s", amount: { median: "9 USD", p95: "5 USD" } } }, "amount: has a p95 below"],
    [{ traffic: { rate: "1/s", amount: { median: "9 USD" } } }, "traffic.amount.p95: is missing"],
    [
      { traffic: { rate: "1/s", attributes: { bank: "icbc" } } },
      "traffic.attributes.bank: must be a mapping",
    ],
    [{ traffic: { rate: "1/s", attributes: { bank: 0 } } }, "traffic.attributes.bank: must be a mapping"],
    [{ traffic: { rate: "1/s", attributes: { bank: { icbc: 0 } } } }, "bank: needs a value with a weight"],
    [a({ faults: "101%" }), "channels.a.faults"],
    [a({ changes: [{ at: "1m", every: "1m", success: "1%" }] }), 'needs a "for" shorter than its "every"'],
  ])("%j", (changes, message) => {
    expect(() => parseScenario({ ...base, ...changes })).toThrow(
      expect.objectContaining({ code: "invalid_input", message: expect.stringContaining(message) }),
    );
  });
});
