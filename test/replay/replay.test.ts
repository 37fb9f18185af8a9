import { join } from "node:path";
import { expect, test } from "vitest";
import { readLog } from "../../src/apps/replay/read/read-log.js";
import { replay } from "../../src/apps/replay/replay.js";
import { folderWith } from "../support/command.js";
import { channels, syntheticLog } from "./synthetic.js";

const steady = { rates: () => [0.6, 0.7, 0.9], routing: () => [0.5, 0.3, 0.2] };
const tableOf = (...list) => ({ channels: list });
const fixed = async (attempts, table?) => {
  const result = await replay(attempts, { table, strategies: ["weighted"] });
  return { ...result, ...result.strategies[0] };
};
const shareOf = ({ shares }, channel) => shares.find(({ id }) => id === channel)?.share ?? 0;

test("a learner gains on a log with a better channel, the same for the same seed", async () => {
  const { attempts } = syntheticLog(steady, 3000, 1);
  const result = await replay(attempts);
  const [weighted, quality, adaptive] = result.strategies;
  expect(Math.abs(weighted.gain.estimate)).toBeLessThan(0.005);
  expect(quality.gain.low).toBeGreaterThan(0);
  expect(adaptive.gain.low).toBeGreaterThan(0.1);
  expect(await replay(attempts)).toEqual(result);
});

test("with no table, a payment goes only where the log sent similar ones", async () => {
  const routing = ({ method }) => (method === "card" ? [0.5, 0.5, 0] : [0, 0, 1]);
  const { attempts } = syntheticLog({ ...steady, routing }, 2000, 1);
  const { strategies, warnings } = await replay(attempts, { strategies: ["adaptive"] });
  expect(shareOf(strategies[0], "c")).toBeCloseTo(0.5, 1);
  expect(warnings).toEqual([]);
});

test("a channel that the log never tried widens the interval, with a warning", async () => {
  const { attempts } = syntheticLog(steady, 2000, 1);
  const { successRate, warnings } = await fixed(attempts, tableOf({ id: "a" }, { id: "new" }));
  expect(successRate.low).toBeLessThan(0.3);
  expect(successRate.high).toBeGreaterThan(0.8);
  expect(warnings).toEqual([
    expect.stringMatching(/lacks "b", "c"/),
    expect.stringMatching(/50.0% .* never tried/),
  ]);
});

test("thin overlap is warned of, by channel", async () => {
  const { attempts } = syntheticLog({ ...steady, routing: () => [0.6, 0.38, 0.02] }, 2000, 1);
  const { warnings } = await fixed(
    attempts,
    tableOf(...channels.map((id) => ({ id, weight: id === "c" ? 9 : 1 }))),
  );
  expect(warnings).toEqual([expect.stringMatching(/thin overlap.*"c" 81.8%/)]);
});

test("payments that the table refuses count as lost, and fees are of the successful volume", async () => {
  const { attempts } = syntheticLog(steady, 2000, 1);
  const result = await fixed(attempts, tableOf({ id: "a", fee: "2%", accepts: { method: ["card"] } }));
  expect(result.successRate.estimate).toBeCloseTo(0.3, 1);
  expect(result.feeRate).toBeCloseTo(0.02, 10);
  expect(result.warnings).toContainEqual(expect.stringMatching(/no channel of the table takes/));
});

test("fixed weights eject a channel through its outage, and bring it back", async () => {
  const rates = ({ when }) => [when > 0.3 && when < 0.6 ? 0 : 1, 0.9, 0.9];
  const { attempts } = syntheticLog({ ...steady, rates }, 3000, 1);
  for (const attempt of attempts)
    if (attempt.channel === "a" && attempt.outcome !== "success") attempt.outcome = "failed";
  expect(shareOf(await fixed(attempts), "a")).toBeCloseTo(0.35, 1);
});

test("a pending row takes the outcome of its later row", async () => {
  const row = { channel: "a", segment: {}, paymentId: "x" };
  const result = await fixed([
    { ...row, time: 0, outcome: "pending" },
    { ...row, time: 9, outcome: "success" },
  ]);
  expect(result).toMatchObject({ attempts: 2, payments: 1, logged: { successRate: 1 } });
});

test("two merchants' orders of one id are two payments, and a table of merchants needs their column", async () => {
  const rows = ["time,channel,outcome,order_id,shop", "1800000000,a,declined,1,m", "1800000001,b,paid,1,M"];
  const file = join(folderWith({ "log.csv": rows.join("\n") }), "log.csv");
  const table = tableOf({ id: "a", merchant: ["m"] }, { id: "b", merchant: ["M"] });
  const result = await fixed((await readLog(file, { columns: { merchant: "shop" } })).attempts, table);
  expect([result.payments, shareOf(result, "a"), shareOf(result, "b")]).toEqual([2, 0.5, 0.5]);
  await expect(fixed((await readLog(file)).attempts, table)).rejects.toThrow(/--merchant-column/);
});

test("a rate limit turns away none of the orders that a log dates to the same second", async () => {
  const order = { time: 1_800_000_000_000, channel: "a", outcome: "success", payerMs: 5_000, segment: {} };
  const table = tableOf({ id: "a", rateLimit: { per: "second", count: 2 } });
  expect(
    shareOf(
      await fixed(
        Array.from({ length: 20 }, () => ({ ...order })),
        table,
      ),
      "a",
    ),
  ).toBe(1);
});

test("a learner hears of an order only when its payer has paid", async () => {
  const gainWhenPayersTake = async (payerMs) => {
    const orders = syntheticLog({ ...steady, rates: () => [0.1, 0.1, 0.9] }, 1500, 1).attempts.map(
      (attempt) =>
        attempt.outcome === "success" ? { ...attempt, payerMs } : { ...attempt, outcome: "voided", payerMs },
    );
    return (await replay(orders, { strategies: ["adaptive"] })).strategies[0].gain.estimate;
  };
  expect(await gainWhenPayersTake(18_000)).toBeGreaterThan(0.4);
  expect(await gainWhenPayersTake(86_400_000)).toBeLessThan(0.3);
});

test("a log says when each order was paid, or the result says that it does not", async () => {
  const rows = [
    "创建时间,支付渠道,交易状态,支付时间",
    "2027-03-01 10:00:00,a,支付成功,2027-03-01 10:00:18",
    "2027-03-01 10:00:05,a,未支付,0000-00-00 00:00:00",
  ];
  const bare = rows.map((row) => row.replace(/,[^,]*$/, ""));
  const folder = folderWith({ "timed.csv": rows.join("\n"), "bare.csv": bare.join("\n") });
  const { attempts } = await readLog(join(folder, "timed.csv"));
  expect(attempts.map(({ payerMs }) => payerMs)).toEqual([18_000, undefined]);
  const caveat = expect.stringContaining("--paid-column");
  expect((await replay(attempts)).assumptions).not.toContainEqual(caveat);
  expect((await replay((await readLog(join(folder, "bare.csv"))).attempts)).assumptions).toContainEqual(
    caveat,
  );
});

test("a table that shares no channel with the log is refused", async () => {
  await expect(fixed(syntheticLog(steady, 10, 1).attempts, tableOf({ id: "z" }))).rejects.toThrow(
    /no channel of the log/,
  );
});

test("a learner follows a change on a long log, whose clock moves in steps", {
  timeout: 60_000,
}, async () => {
  const rates = ({ when }) => (when < 0.5 ? [0.9, 0.5, 0.5] : [0.5, 0.5, 0.9]);
  const { attempts } = syntheticLog({ ...steady, rates }, 20_001, 1);
  const { strategies } = await replay(attempts, { strategies: ["adaptive"] });
  expect(strategies[0].successRate.estimate).toBeGreaterThan(0.85);
});
