import { writeFileSync } from "node:fs";
import { join } from "node:path";
import Fastify from "fastify";
import { expect, onTestFinished, test } from "vitest";
import paydraw from "../../src/apps/server/index.js";
import { createRouter } from "../../src/index.js";
import { adminToken, spawnCommand, spawnServe, tempFolder, token } from "../server/support.js";
import { startRedis } from "../support/redis-server.js";
import { consoleOf, eventually, openConsole, openPage, serve, shows, threeChannels } from "./browser.js";

test("a wrong token shows nothing, the routing token only looks, and no token stays in the address", async () => {
  const { page, url, button, row } = await openConsole(threeChannels, { token: "a-wrong-token-for-tests" });
  await shows(page.getByRole("alert"), "That token was not accepted");
  expect(await page.content()).not.toContain("Alipay");
  expect(page.url()).toBe(`${url}/`);

  await page.getByLabel("Token").fill(token);
  await button("Sign in").click();
  expect(await row("Alipay")).toContain("50.0% target");
  await shows(page.getByRole("main"), "Read-only");
  expect(await page.getByRole("button", { name: /edit|maintenance|upload|add/i }).count()).toBe(0);

  await page.goto(`${url}/#token=${adminToken}`);
  await button("Edit weights").waitFor();
  expect(page.url()).toBe(`${url}/`);
});

test("a channel named with HTML stays text everywhere", async () => {
  const name = "<img src=x><marquee>&amp;</marquee>";
  const { page, dialog, button, routing, drawn } = await openConsole({
    channels: [
      { id: "a/b?c#<i>", name, weight: 1 },
      { id: "__proto__", name: "constructor", weight: 0 },
    ],
  });
  const staysText = async (place) => {
    await shows(place, name);
    expect(await page.locator("main img, main marquee, main i").count()).toBe(0);
  };
  await routing("POST /v1/route", { id: "order-1" });
  await drawn();
  await button("Target").click();
  await staysText(page.getByRole("region", { name: "Over time" }));
  await button(`Put ${name} (a/b?c#<i>) in maintenance`).click();
  await staysText(page.getByRole("region", { name: "Timeline" }));

  await button("Edit weights").click();
  await page.getByLabel("Weight of constructor").fill("2");
  await shows(dialog, "constructor (__proto__) 0.0% → 100.0%");
  await staysText(dialog);
  await button("Cancel").click();

  for (const link of ["History", "Payments", "Money", "Try a payment"]) {
    await page.getByRole("link", { name: link, exact: true }).click();
    await page.getByRole("heading", { name: link, exact: true }).waitFor();
    if (link === "Try a payment") await button("Explain").click();
    await staysText(page.getByRole("main"));
  }
});

test("a payment is tried, and the result names it", async () => {
  const [alipay, ...others] = threeChannels.channels;
  const { page, button } = await openConsole({
    channels: [{ ...alipay, accepts: { amount: { max: "19.99 CNY" } } }, ...others],
  });
  const main = page.getByRole("main");
  await page.getByRole("link", { name: "Try a payment" }).click();
  await button("Explain").click();
  await shows(page.getByRole("region", { name: "no amount or other details" }), "Alipay 101 Active Left out");
  await page.getByLabel("Currency").fill("cny");
  for (const [amount, text] of [
    ["19.99", "Alipay 101 Active 50.0%"],
    ["20", "Left out Does not accept this payment's amount Accepted payments: Amount ≤ 19.99 CNY"],
    ["", "Left out Needs the payment's amount"],
    ["19.999", "too many decimals"],
  ]) {
    await page.getByLabel("Amount").fill(amount);
    await button("Explain").click();
    await shows(main, text);
  }
  await page.getByLabel("Amount").fill("5");
  await shows(main, "Describe a payment");
  await button("Explain").click();
  await page.reload();
  await shows(page.getByRole("region", { name: "5.00 CNY" }), "Alipay 101 Active 50.0%");
});

test("a channel's share is of the payments that it competes for", async () => {
  const account = (id, method, weight) => ({ id, weight, accepts: { method } });
  const { page, dialog, button, row, router } = await consoleOf(
    await serve({
      channels: [account("ali-1", "alipay", 3), account("ali-2", "alipay", 1), account("wx-1", "wechat", 4)],
    }),
  );
  await router.route({ id: "1", method: "alipay", channels: ["ali-1"] });
  for (const id of "234") await router.route({ id, method: "wechat" });
  await eventually(() => row("ali-1")).toContain("100.0% actual 75.0% target Of alipay payments");
  await eventually(() => row("wx-1")).toContain("100.0% actual 100.0% target Of wechat payments");

  await button("Edit weights").click();
  await page.getByLabel("Weight of ali-2").fill("3");
  await shows(dialog, "ali-1 75.0% → 50.0% Of alipay payments");
  expect(await dialog.getByRole("list", { name: "Shares" }).innerText()).not.toContain("wx-1");
  await page.getByLabel("Weight of wx-1").fill("0");
  await shows(dialog, "No channel would have a share of wechat payments");
  await button("Cancel").click();

  await button("Put wx-1 in maintenance").click();
  await shows(page.getByRole("alert"), "No channel can take wechat payments");
  await eventually(() => page.title()).toContain("No channel can take wechat payments");
  await router.updateChannel("wx-1", { status: "active" });

  // Traffic is counted by channel, so a channel that takes both methods hides how each of them was split.
  await router.addChannels({ id: "both", weight: 4 });
  await eventually(() => row("both")).toContain("50.0% target for alipay 50.0% target for wechat");
  await eventually(() => row("ali-1")).toContain("25.0% of all payments 37.5% target for alipay");
});

test("errors that have no code are in Chinese too", async () => {
  const { page, main, url, button } = await openConsole(threeChannels, { locale: "zh-CN" });
  const long = "9".repeat(300);
  for (const [address, text] of [
    [`try&tried=1&method=${long}`, "支付方式：不能为空，也不能超过"],
    [`try&tried=1&attributes=a%3D${long}`, "属性.a：最多"],
    ["payments&from=1960-01-01T00:00", "1970 年以后"],
    ["payments&after=x", "翻页位置无效"],
    ["payments&state=x", "状态：内容无效"],
  ]) {
    await page.goto(`${url}/#page=${address}`);
    await shows(main, text);
    expect(await page.getByRole("alert").innerText()).not.toMatch(/[a-z]{3}/);
  }
  await button("查询").first().click();
  expect(await page.locator("input:invalid").evaluate((input) => input.validationMessage)).toBe("此项必填。");

  await page.route("**/v1/explain", (route) =>
    route.fulfill({ status: 404, json: { detail: "no such route" } }),
  );
  await page.goto(`${url}/#page=try&tried=1`);
  await shows(main, "请求被拒绝（HTTP 404）");
});

test("on a phone, caps are exact, and a pool that can take no payments says so wherever one scrolls", async () => {
  const caps = [{ per: "day", amount: "1539.23 CNY" }];
  const channels = ["a", "b", "c", "d"].map((id) => ({
    id,
    name: "Stripe",
    weight: Number(id === "a"),
    caps,
  }));
  const options = { locale: "zh-CN", viewport: { width: 360, height: 600 } };
  const { page, main, router } = await openConsole({ timezone: "UTC", channels }, options);
  await shows(main, "0 / 1,539.23 CNY");
  await router.updateChannel("a", { status: "maintenance" });
  await eventually(() => page.title()).toContain("没有渠道可以收款");
  await page.getByRole("region", { name: "动态" }).scrollIntoViewIfNeeded();
  expect((await page.getByRole("alert").boundingBox()).y).toBeGreaterThanOrEqual(0);
});

test("on a phone, the reason for not saving leaves the buttons readable", async () => {
  const options = { viewport: { width: 375, height: 700 } };
  const { dialog, button } = await openConsole(threeChannels, options);
  await button("Edit weights").click();
  await button("Save").click({ force: true });
  await shows(dialog, "There is nothing to save yet");
  for (const name of ["Cancel", "Save"])
    expect(await button(name).evaluate((it) => it.scrollWidth - it.clientWidth)).toBe(0);
});

test("the history says what happened, under the names of the time", async () => {
  const caps = [
    { per: "day", count: 5 },
    { per: "month", count: 50 },
  ];
  const table = (...channels) => ({ timezone: "UTC", channels: [...channels, { id: "eu", name: "Stripe" }] });
  const { page, goTo, router, version } = await openConsole(table({ id: "us", name: "Stripe", caps }));
  await router.updateChannel("us", { caps: caps.slice(1) });
  await router.apply(table());
  await goTo("History");
  const entry = (later) => page.getByRole("listitem").filter({ hasText: `Version ${version + later} ·` });
  await shows(entry(2), "Removed Stripe (us)");
  expect(await entry(2).innerText()).not.toContain("Order of channels");

  await router.apply(table({ id: "us", name: "Adyen" }));
  await shows(entry(3), "Added Adyen (us)");
  await shows(entry(1), "Stripe (us) · Caps: removed 5 payments a day");

  // Far enough back, the history comes in pages, and a long list of rules is cut to the part that differs.
  const rules = Array.from({ length: 25 }, (_, n) => ({ when: { method: [`m${n}`] }, use: [{ us: 1 }] }));
  await router.apply({ ...table({ id: "us", name: "Adyen" }), rules });
  await router.apply({ ...table({ id: "us", name: "Adyen" }), rules: rules.toSpliced(22, 1) });
  await shows(entry(5), "Rule 23: removed if Methods m22");
  for (let n = 0; n < 100; n++) await router.updateChannel("us", { name: `Adyen ${n}` });
  await shows(entry(105), "In use");
  for (let n = 0; n < 5; n++) await page.getByRole("button", { name: "Show older" }).click();
  await shows(entry(1), "Stripe (us) · Caps: removed 5 payments a day");
});

test("it says when the store or the service is away, and carries on when they are back", async () => {
  const redis = await startRedis();
  onTestFinished(() => redis.stop());
  const cwd = tempFolder();
  const channels = threeChannels.channels.map((channel) => ({
    ...channel,
    caps: [{ per: "day", count: 9 }],
  }));
  writeFileSync(join(cwd, "table.json"), JSON.stringify({ strategy: "quality", timezone: "UTC", channels }));
  const { page, main, button, row, routing } = await consoleOf(
    await spawnServe(["table.json", "--redis", redis.url], { cwd }),
  );
  const canEdit = () => button("Put Alipay (101) in maintenance").isEnabled();
  await eventually(canEdit).toBe(true);

  // The strategy moves traffic off a slow channel, which it cannot do in the outage below.
  for (let n = 0; n < 40; n++)
    await routing("POST /v1/observe", {
      channel: n % 2 ? "101" : "102",
      outcome: "success",
      latencyMs: n % 2 ? 3000 : 100,
    });
  await eventually(() => row("Alipay")).not.toContain("50.0% target");

  await page.context().setOffline(true);
  await shows(page.getByRole("alert").first(), "The service is not answering");
  expect(await canEdit()).toBe(false);
  await page.context().setOffline(false);
  await eventually(canEdit).toBe(true);

  await redis.kill();
  await shows(page.getByRole("main"), "The shared store is out of reach");
  expect(await canEdit()).toBe(false);
  for (const id of ["a", "b"]) expect((await routing("POST /v1/route", { id })).status).toBe(503);
  await page.reload();
  await shows(main, "are refused: 2 so far");
  await shows(main, "what has happened is unknown");
  expect(await row("Alipay")).toMatch(/50.0% target.*Daily cap Unknown \/ 9 payments/);
  await shows(page.getByRole("navigation"), "Payments?");

  // It comes back empty.
  await redis.restart();
  await eventually(canEdit).toBe(true);
  await eventually(() => page.title()).toContain("The store has lost data");
  expect((await routing("POST /v1/route", { id: "a" })).body.code).toBe("history_lost");
  await button("Review and accept…").click();
  await shows(page.getByRole("dialog"), "ask their providers");
  await button("Accept the loss").click();
  await eventually(() => page.title()).toBe("Channels · paydraw");
  expect((await routing("POST /v1/route", { id: "a" })).status).toBe(200);
});

test("a thousand channels are searched and steered on a phone, in Chinese", async () => {
  const channels = Array.from({ length: 1000 }, (_, n) => ({ id: `c${n}`, name: `商户 ${n} 号`, weight: 1 }));
  const viewport = { width: 360, height: 740 };
  const { page, button } = await openConsole({ channels }, { locale: "zh-CN", viewport });
  const heading = page.getByRole("heading", { level: 1 });
  await shows(heading, "1000 个渠道全部正常");
  expect(await page.getByRole("row").count()).toBeLessThan(50);
  await page.getByLabel("查找渠道").fill("C987");
  await button("维护 商户 987 号 (c987)").click();
  await shows(heading, "1000 个渠道中 999 个正常");
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(viewport.width);

  await button("编辑 商户 987 号 (c987)").click();
  await page.getByLabel("权重").fill("-9");
  await shows(page.getByRole("alert"), '商户 987 号 (c987) · 权重："-9" 不能是负数');
  await button("取消").click();

  await button("English").click();
  await eventually(() => page.getByLabel("Find a channel").inputValue()).toBe("C987");
  await shows(heading, "999 of 1,000 channels are active");
});

test("it works when the service is mounted under a prefix", async () => {
  const router = await createRouter({ table: threeChannels });
  const app = Fastify({ forceCloseConnections: true });
  app.register(paydraw, { prefix: "/ops/routing", router, token, adminToken });
  onTestFinished(() => app.close().then(() => router.close()));
  const page = await openPage(
    `${await app.listen({ host: "127.0.0.1", port: 0 })}/ops/routing#token=${adminToken}`,
  );
  await page.getByRole("button", { name: "Put Alipay (101) in maintenance" }).click();
  await eventually(() => router.status().channels[0].state).toBe("maintenance");
});

test("in the demo, a broken channel is ejected, and comes back when it is mended", async () => {
  const link = await spawnCommand(["demo", "--port", "0"]).printed(/http:\S+#token=\w+/);
  const page = await openPage(link);
  const timeline = page.getByRole("region", { name: "Timeline" });
  await page.getByRole("button", { name: "Break WeChat Pay" }).click();
  await shows(timeline, "WeChat Pay (102) was ejected");
  await shows(page.getByRole("row", { name: "WeChat Pay" }), " 0.0% target – – –");
  await page.getByRole("button", { name: "Mend WeChat Pay" }).click();
  await page.getByRole("button", { name: "Block UnionPay" }).click();
  await shows(page.getByRole("region", { name: "Demo" }), "Unblock UnionPay");
  await shows(timeline, "WeChat Pay (102) recovered");
  await shows(page.getByRole("navigation"), "Payments3");
});
