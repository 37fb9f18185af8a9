import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Papa from "papaparse";
import { expect, test } from "vitest";
import { seeded } from "../../src/apps/simulate/seeded.js";
import { createRouter } from "../../src/index.js";
import { diskStore } from "../../src/stores/disk/index.js";
import { manualClock } from "../../src/testing/index.js";
import { commandIn, folderWith } from "../support/command.js";
import { pay } from "../support/routers.js";

/** A folder whose store `fill` has written, an hour ago. */
async function shop(table, fill) {
  const folder = folderWith();
  const clock = manualClock(Math.floor(Date.now() / 900_000) * 900_000 - 3_600_000);
  const router = await createRouter({
    table,
    store: diskStore(join(folder, ".paydraw")),
    clock,
    secret: "s",
  });
  await fill(router, clock);
  const [{ day }] = await router.totals();
  await router.close();
  return { folder, day, ...commandIn(folder) };
}

const alipay = {
  timezone: "Asia/Shanghai",
  channels: [{ id: "支付宝", fee: "0.6%", rebates: [{ from: "1000 CNY", rate: "0.1%" }] }],
};

test("totals as a table, JSON and CSV, and a payment's story", async () => {
  const { paydraw, json, day } = await shop(alipay, async (router) => {
    await pay(router, "success", { id: "x", amount: 250_000 });
    await router.refund({ paymentId: "x", id: "r1", amount: 50_000 });
  });
  const month = day.slice(0, 7);
  expect((await paydraw("totals", "--month", month)).stdout).toMatch(
    /Total +CNY +1 +1 +2,500.00 +500.00 +15.00 +2.00\n$/,
  );
  expect((await json("totals", "--from", day)).totals).toMatchObject([{ day, amount: 250_000, fee: 1500 }]);
  expect((await paydraw("totals", "--from", day, "--csv")).stdout).toBe(
    `day,channel,currency,attempts,paid,amount,refunded,fee\r\n${day},支付宝,CNY,1,1,2500.00,500.00,15.00\r\n`,
  );
  expect((await paydraw("totals", "--holdout")).stdout).toContain("add `holdout: 5%`");
  expect((await paydraw("totals", "--from", "March")).stderr).toContain("from: must be a day");
  expect((await paydraw("payments", "x")).stdout).toMatch(/1\. Channel 支付宝 was .*\nRefund r1 of 500 CNY/);
  expect((await json("payments", "--state", "paid")).payments).toHaveLength(1);
});

test("a spreadsheet changes no id in the export, and runs none", async () => {
  const misread = [
    "20270301000000000000001",
    " 20270301000000000000002",
    "007",
    "1e5",
    "(100)",
    "MAR-27",
    "3月1日",
  ];
  const ids = [...misread, "=1+1", "@SUM(A1)", '订单,"一"\n二', "42", "market-1"];
  const { paydraw, folder } = await shop(alipay, async (router, clock) => {
    for (const id of ids) {
      const { reference } = await router.route({ id, amount: 5, currency: "CNY" });
      await router.report({ reference, outcome: "success", providerId: "4200001234567890123456789012" });
      await router.annotate(id, () => ({ notes: { link: "weixin://secret" } }));
      await clock.advance(1000);
    }
  });
  expect((await paydraw("export", "-o", "all.csv")).stdout).toBe("Exported 12 payments to all.csv.\n");
  const text = readFileSync(join(folder, "all.csv"), "utf8");
  expect(text[0]).toBe("\ufeff");
  const rows = Papa.parse(text, { header: true, skipEmptyLines: true }).data;
  expect(rows.map((row) => row.payment_id)).toEqual([
    ...misread.map((id) => `="${id}"`),
    "'=1+1",
    "'@SUM(A1)",
    '订单,"一"\n二',
    "42",
    "market-1",
  ]);
  expect(rows[0]).toMatchObject({
    amount: "0.05",
    provider_id: '="4200001234567890123456789012"',
    chance: "1",
  });
  expect(rows[0].routed_at).toMatch(/:00\.000\+08:00$/);

  const { stdout, stderr } = await paydraw("export", "--format", "jsonl");
  expect(
    stdout
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line).id),
  ).toEqual(ids);
  expect(stdout).not.toContain("weixin");
  expect(stderr).toContain("% done");

  expect((await paydraw("export", "-o", "all.csv", "--from", "soon")).code).toBe(1);
  expect(readFileSync(join(folder, "all.csv"), "utf8")).toBe(text);
  expect(readdirSync(folder).sort()).toEqual([".paydraw", "all.csv"]);
  expect((await paydraw("replay", "all.csv")).stdout).toContain("12 attempts at 12 payments");
});

test("replay keeps apart the payments and channels of an export whose ids look alike", async () => {
  const ids = ["a", " a", "a ", "`a", "=1", "'=1", "1.0", "null"];
  const { paydraw, json } = await shop({ channels: [{ id: "x" }, { id: "X" }] }, async (router) => {
    for (const [place, id] of ids.entries()) await router.route({ id, channels: [place % 2 ? "x" : "X"] });
    await router.report({ paymentId: "a", attempt: 1, outcome: "voided" });
    await router.route({ id: "a" });
  });
  await paydraw("export", "-o", "all.csv");
  expect(await json("replay", "all.csv", "--strategy", "weighted")).toMatchObject({
    attempts: 9,
    payments: 8,
    channels: [{ payments: 4 }, { payments: 4 }],
  });
});

test("replay reads an export by its stored chances, and the holdout shows the gain", async () => {
  const table = {
    strategy: "adaptive",
    holdout: "30%",
    channels: [
      { id: "good", weight: 1, fee: "1%", share: { min: "90%" } },
      { id: "poor", weight: 1, fee: "2%" },
    ],
  };
  const random = seeded(1);
  const { paydraw, json, day } = await shop(table, async (router, clock) => {
    const outcomeOn = (channel) => (random() < (channel === "good" ? 0.9 : 0.4) ? "success" : "declined");
    for (let batch = 0; batch < 10; batch++) {
      await Promise.all(Array.from({ length: 200 }, () => pay(router, outcomeOn)));
      await clock.advance(1000);
    }
    await pay(router, "rejected");
  });
  expect((await paydraw("totals", "--holdout", "--from", day)).stdout).toMatch(
    /Paid rate +\+\d\d\.\d\d points .* better\nFees saved in CNY .* better\nMoney in CNY .* better\n/,
  );
  await paydraw("export", "-o", "all.csv");
  const result = await json("replay", "all.csv");
  expect(result).toMatchObject({
    exit: 0,
    bill: "paydraw's export",
    payments: 2001,
    columns: { chance: "chance" },
  });
  expect(result.assumptions[0]).toBe("Each channel had the chance that the log has stored for it.");
});
