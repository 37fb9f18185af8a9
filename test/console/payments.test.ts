import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { consoleOf, eventually, openConsole, serve, shows, threeChannels } from "./browser.js";

async function downloaded(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), button("Download CSV").click()]);
  return readFileSync(await download.path(), "utf8");
}

test("payments are searched, paged, downloaded and looked up", async () => {
  const { page, main, button, row, goTo, router } = await openConsole();
  const paymentId = "2027/01 #1&2";
  const { reference } = await router.route({
    id: paymentId,
    amount: 123450,
    currency: "CNY",
    channels: ["102"],
  });
  await router.report({ reference, outcome: "unknown" });
  for (let n = 0; n < 30; n++) await router.route({ id: `paged-${n}`, channels: ["101"] });
  await goTo("Payments");
  await button("Next").press("Enter");
  await eventually(() => page.getByRole("row").count()).toBe(7);
  expect(await page.locator(":focus").innerText()).toBe("Next");
  await page.reload();
  await eventually(() => button("Previous").isEnabled()).toBe(true);

  const finds = async (count) => {
    await button("Search").click();
    await eventually(() => page.getByRole("rowheader").count()).toBe(count);
  };
  await page.getByLabel("Channel").selectOption("102");
  await page.getByLabel("State").selectOption("Unsettled");
  await finds(1);
  expect((await downloaded(page, button)).trim().split("\n")).toEqual([
    expect.anything(),
    expect.stringContaining(paymentId),
  ]);
  await page.getByLabel("Routed until").fill("2020-01-01T00:00");
  await button("Search").click();
  await shows(main, "No payment matches");
  await page.getByLabel("Routed until").fill("");
  await page.getByLabel("Channel").selectOption("Any");
  await page.getByLabel("Reference").fill("paged-1");
  await button("Search").click();
  await shows(main, "That is not a reference");
  await page.getByLabel("Reference").fill(`${reference} `);
  await finds(1);
  expect(await row(paymentId)).toContain("Unsettled 1,234.50 CNY WeChat Pay");
  await page.getByRole("link", { name: paymentId }).click();
  for (const text of ["Money may still move", "This channel was the only first choice"])
    await shows(main, text);

  for (const id of ["..", " spaced "]) {
    await router.route({ id, channels: ["103"] });
    await page.getByLabel("Payment ID").fill(id);
    await button("Look up").click();
    await shows(page.getByRole("region", { name: id.trim(), exact: true }), "1. UnionPay (103)");
  }
  await page.getByLabel("Payment ID").fill("nobody");
  await button("Look up").click();
  await shows(main, "No payment “nobody”");
});

test("a look-up gives each attempt's amount, and the true next step", async () => {
  const { page, main, button, goTo, router } = await openConsole();
  const attempt = async (id, outcome, terms = {}) => {
    const { reference } = await router.route({ id, ...terms });
    await router.report({ reference, outcome });
    return reference;
  };
  const lookUp = async (id) => {
    await page.getByLabel("Payment ID").fill(id);
    await button("Look up").click();
  };
  const reference = await attempt("late", "rejected", { amount: 10000, currency: "CNY" });
  await attempt("late", "pending", { amount: 1400, currency: "USD" });
  await goTo("Payments");
  await lookUp("late");
  for (const text of ["Request rejected 100.00 CNY", "Drawn with a chance of"]) await shows(main, text);
  await router.report({ reference, outcome: "success" });
  for (const text of ["Paid, and may be charged again", "Success 100.00 CNY", "Pending 14.00 USD"])
    await shows(main, text);

  await attempt("unlucky", "failed");
  await lookUp("unlucky");
  await shows(main, "It can be routed again");
  await attempt("unlucky", "failed");
  await attempt("unlucky", "failed");
  await shows(main, "out of attempts");
});

test("what needs attention is counted on every page, and an admin settles it by hand", async () => {
  const { page, main, dialog, button, goTo, router } = await openConsole();
  const { reference } = await router.route({ id: "short", amount: 5000, currency: "EUR" });
  await router.report({ reference, outcome: "success", amount: 50, currency: "EUR" });
  const badge = page.getByRole("img", { name: "Needs attention: 1" });
  await shows(main, "Payment short is for 50 EUR, but 0.50 EUR was paid");
  await badge.click();
  await page.getByRole("region", { name: "Needs attention" }).getByRole("link", { name: "short" }).click();
  await shows(main, "Another amount was paid");

  await button("Settle attempt 1").click();
  await button("Settle").click();
  expect((await router.payment("short")).state).toBe("open");
  await dialog.getByLabel("What the provider says").selectOption("It was paid");
  await dialog.getByLabel("Note").fill("Ticket 88");
  await page.keyboard.press("Escape");
  await dialog.waitFor({ state: "detached" });
  await button("Settle attempt 1").click();
  await button("Settle").click();
  await shows(main, "settled attempt 1 by hand, as paid Ticket 88");
  await badge.waitFor({ state: "detached" });
  const { state, interventions } = await router.payment("short");
  expect(state).toBe("paid");
  await goTo("History");
  await shows(main, `${interventions[0].by} settled payment short by hand, as paid`);
});

test("money is shown by merchant, and a merchant's token sees its own alone", async () => {
  const rebates = [{ from: "100 CNY", rate: "0.1%" }];
  const [alipay, wechat] = threeChannels.channels;
  const service = await serve({
    timezone: "Asia/Kolkata",
    strategy: "quality",
    holdout: "10%",
    channels: [
      { ...alipay, merchant: "tea", fee: "1%", rebates },
      { ...wechat, merchant: "silk", fee: "2%" },
    ],
  });
  const { router } = service;
  for (const [merchant, id, amount, currency] of [
    ["tea", "1", 100_000, "CNY"],
    ["tea", "2", 900, "JPY"],
    ["silk", "1", 50_000, "CNY"],
  ] as const) {
    const { reference } = await router.route({ merchant, id, amount, currency });
    await router.report({ reference, outcome: "success" });
  }
  await router.refund({ merchant: "tea", paymentId: "1", id: "r", amount: 20_000 });

  const { page, main, button, row, goTo } = await consoleOf(service);
  await goTo("Money");
  const totals = page.getByRole("region", { name: "Totals" });
  await shows(totals, "Amount paid 1,500.00 CNY 2 payments Refunded 200.00 CNY");
  await shows(main, "too early to tell");
  await button("Day").click();
  await shows(
    page.getByRole("region", { name: "Amount paid over time" }),
    "Alipay (101) 1,000.00 WeChat Pay (102) 500.00",
  );
  expect(await row("Alipay")).toBe("Alipay (101) 1 1 1,000.00 200.00 10.00 0.80");
  await button("JPY").click();
  await shows(totals, "900 JPY");
  await page.getByLabel("Filter by merchant").fill("silk");
  await page.keyboard.press("Enter");
  await shows(totals, "Amount paid 500.00 CNY");
  expect(await downloaded(page, button)).toMatch(/^.*\r?\n.*,102,.*\s*$/);
  await goTo("Channels");
  await shows(main, "The channel is active");

  await router.updateChannel("101", { status: "maintenance" });
  await page.getByLabel("Filter by merchant").fill("");
  await shows(page.getByRole("alert"), "No channel can take payments for tea");

  const { body } = await service.admin("POST /v1/tokens", { name: "silk", role: "read", merchant: "silk" });
  const own = await consoleOf(service, { token: body.token });
  for (const [link, text] of [
    ["Channels", "WeChat Pay 102 · silk"],
    ["Money", "500.00 CNY"],
    ["Payments", "Paid 500.00 CNY"],
  ]) {
    await own.goTo(link);
    await shows(own.main, text);
    expect(await own.page.content()).not.toContain("Alipay");
    expect(await own.page.getByRole("alert").count()).toBe(0);
  }
  await own.page.getByRole("link", { name: "1", exact: true }).click();
  await shows(own.main, "The money has moved");
});

test("money keeps the name that its channel had at the time", async () => {
  const service = await serve({ channels: [{ id: "us", name: "Stripe", weight: 1 }] });
  const { reference } = await service.router.route({ id: "1", amount: 500, currency: "USD" });
  await service.router.report({ reference, outcome: "success" });
  await service.router.updateChannel("us", { name: "PayPal" });
  const { page, main, goTo } = await consoleOf(service);

  // The history is made to say that the new name came after the days that are shown.
  const { body } = await service.admin("GET /v1/history");
  body.history[0].at = "2999-01-01T00:00:00.000Z";
  await page.route("**/v1/history*", (route) => route.fulfill({ json: body }));
  await goTo("Money");
  await page.reload();
  await shows(main, "Stripe (us) 5.00");
  expect(await main.innerText()).not.toContain("PayPal");
});
