import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "../server/support.js";
import { eventually, openConsole, shows, threeChannels } from "./browser.js";

const weights = ({ channels }) => channels.map(({ weight }) => weight);

test("new weights are previewed, saved by keyboard under the operator's name, and followed by draws", async () => {
  const { page, dialog, button, row, table, drawn, admin } = await openConsole();
  await button("Preferences").click();
  await page.getByLabel("Your name").fill("夜班");
  await page.keyboard.press("Escape");

  await button("Edit weights").press("Enter");
  await page.getByLabel("Weight of Alipay").fill("four");
  await shows(dialog.getByRole("alert"), "Alipay (101) · Weight:");
  expect(await button("Save").isDisabled()).toBe(true);

  await page.getByLabel("Weight of Alipay").fill("0");
  await page.getByLabel("Weight of UnionPay").fill("3");
  await shows(dialog, "WeChat Pay (102) 37.5% → 50.0%");
  expect(weights(await table())).toEqual([4, 3, 1]);

  await page.keyboard.press("Enter");
  await dialog.waitFor({ state: "detached" });
  expect(await row("UnionPay")).toContain("50.0% target");
  expect(await drawn()).toEqual(["102", "103"]);
  expect((await admin("GET /v1/history")).body.history[0].by).toContain("夜班");
  expect(await page.locator(":focus").innerText()).toBe("Edit weights");
});

test("maintenance takes one click, and a rollback says that it reopens the channel", async () => {
  const { page, dialog, button, row, table, drawn, version } = await openConsole();
  await button("Put UnionPay (103) in maintenance").dblclick();
  await button("Resume UnionPay (103)").waitFor();
  expect(await row("UnionPay")).toContain("Maintenance Until someone resumes it");
  expect(await drawn()).toEqual(["101", "102"]);

  await button("Resume UnionPay (103)").click();
  await button("Put UnionPay (103) in maintenance").waitFor();
  await button("Put Alipay (101) in maintenance").click();
  await button("Resume Alipay (101)").waitFor();
  expect(await drawn()).not.toContain("101");

  await page.getByRole("link", { name: "History" }).click();
  await shows(page.getByRole("main"), "Alipay (101) · Status Active → Maintenance");
  await button(`Roll back to version ${version}`).click();
  await shows(dialog, "This reopens Alipay");
  await button("Save and reopen").click();
  await shows(page.getByRole("main"), `Version ${version + 4} · Rolled back to version ${version}`);
  expect(await table()).toEqual(threeChannels);
  expect(await drawn()).toContain("101");
});

test("when someone else saves first, neither their change nor what was typed is lost", async () => {
  const { page, dialog, button, table, admin } = await openConsole();
  await button("Edit weights").click();
  await page.getByLabel("Weight of Alipay").fill("10");
  await admin("PATCH /v1/channels/102", { weight: 7 }, { "x-paydraw-user": "finance" });
  await shows(dialog, "Someone else saved first");
  await shows(dialog, "finance");
  await shows(dialog, "WeChat Pay (102) · Weight 3 → 7");
  expect(await page.locator(":focus").inputValue()).toBe("10");
  await button("Continue from the latest version").click();

  // This time the other save lands while ours is on its way, so only If-Match can catch it.
  const overtake = async (route) => {
    await admin("PATCH /v1/channels/103", { weight: 2 });
    await route.continue();
  };
  await shows(dialog, "Alipay (101) · Weight 4 → 10");
  await page.route("**/v1/table", overtake, { times: 1 });
  const refusal = page.waitForResponse((response) => response.request().method() === "PUT");
  await button("Save").click();
  expect((await refusal).status()).toBe(412);
  await shows(dialog, "UnionPay (103) · Weight 1 → 2");
  expect(weights(await table())).toEqual([4, 7, 2]);

  await button("Continue from the latest version").click();
  await button("Save").click();
  await eventually(async () => weights(await table())).toEqual([10, 7, 2]);
});

test("channels are added, edited and removed, and keys that the form did not touch survive", async () => {
  const accepts = { method: ["alipay"], amount: { max: "500 CNY" }, attributes: { plan: ["pro"] } };
  const { dialog, button, save, table } = await openConsole({
    channels: [
      { id: "101", name: "Alipay", fee: "0.5%", accepts },
      { id: "102", name: "WeChat Pay", fee: "1%" },
    ],
  });
  await button("Add channel").click();
  await dialog.getByLabel("ID", { exact: true }).fill("007");
  await dialog.getByLabel("Weight").fill("500");
  await dialog.getByText("Caps and rebates").click();
  await button("+ Add a cap").click();
  await dialog.getByLabel("Amount", { exact: true }).fill("1,000 CNY");
  await dialog.page().keyboard.press("Escape");
  await dialog.waitFor({ state: "detached" });
  await button("Add channel").click();
  await dialog.getByLabel("Time zone").fill("Asia/Shanghai");
  await shows(dialog, "After this they are fixed numbers");
  await save();

  await button("Edit Alipay (101)").click();
  await dialog.getByText("Accepted payments").click();
  await dialog.getByLabel("Methods").fill("alipay，card、wechat / paypal");
  await dialog.getByLabel("Countries").fill("cn；sg　hk");
  await save();

  await button("Edit WeChat Pay (102)").click();
  await dialog.getByLabel("Remove this channel").check();
  await save();
  expect((await table()).channels).toEqual([
    {
      id: "101",
      name: "Alipay",
      fee: "0.5%",
      weight: 2000,
      accepts: { ...accepts, method: ["alipay", "card", "wechat", "paypal"], country: ["CN", "SG", "HK"] },
    },
    { id: "007", weight: 500, caps: [{ per: "day", amount: "1000 CNY" }] },
  ]);
});

test("an upload shows its mistakes, all that it would drop and what it would reopen", async () => {
  const rules = [{ when: { method: ["card"] }, use: [{ 102: 1 }] }];
  const monthly = { per: "month", count: 900 };
  const [alipay, ...others] = threeChannels.channels;
  const extras = Array.from({ length: 12 }, (_, n) => ({ id: `extra-${n}`, weight: 1 }));
  const held = { ...alipay, status: "maintenance", accepts: { method: ["alipay"] } };
  const { page, dialog, button, save, table } = await openConsole({
    timezone: "Asia/Shanghai",
    channels: [{ ...held, caps: [{ per: "day", count: 50 }, monthly] }, ...others, ...extras],
    rules,
  });
  const upload = (text) =>
    page
      .getByLabel("File", { exact: true })
      .setInputFiles({ name: "渠道.csv", mimeType: "text/csv", buffer: Buffer.from(text) });
  await button("Upload sheet").click();
  await upload("id,name,weight\n101,Alipay,1\n102,WeChat Pay,-9\n");
  await shows(dialog.getByRole("alert"), "Row 3");

  await upload("id,name,weight,daily count\n101,Alipay,1,60\n102,WeChat Pay,9,\n");
  await shows(dialog, "This reopens Alipay");
  const dropped = dialog.getByRole("alert").filter({ hasText: "Saving removes 16 settings" });
  for (const text of ["Rules: if Methods card", "Methods: alipay", "Caps: 900 payments a month", "extra-11"])
    await shows(dropped, text);

  await page.getByLabel("Keep the settings that the file leaves out").check();
  await shows(dialog, "Saving removes 13 settings");
  await save();
  expect(await table()).toEqual({
    timezone: "Asia/Shanghai",
    channels: [
      { ...held, weight: 1, caps: [{ per: "day", count: 60 }, monthly] },
      { id: "102", name: "WeChat Pay", weight: 9 },
    ],
    rules,
  });
});

test("two operators' edits of one channel are merged, and a clash must be chosen", async () => {
  const channel = (amount, count, method) => ({
    id: "101",
    accepts: { method },
    caps: [
      { per: "day", amount },
      { per: "day", count },
    ],
  });
  const { dialog, button, save, table, admin } = await openConsole({
    timezone: "UTC",
    channels: [channel("100 CNY", 10, ["alipay"])],
  });
  await button("Edit 101").click();
  await dialog.getByText("Accepted payments").click();
  await dialog.getByLabel("Methods").fill("alipay；card");
  await dialog.getByText("Caps and rebates").click();
  await dialog.getByLabel("Amount", { exact: true }).first().fill("200 CNY");
  await admin("PATCH /v1/channels/101", channel("100 CNY", 20, ["alipay", "wechat"]));
  await button("Continue from the latest version").click();
  expect(await dialog.getByLabel("Or payments").last().inputValue()).toBe("20");

  await admin("PATCH /v1/channels/101", channel("300 CNY", 30, ["alipay", "wechat"]));
  expect(await button("1 choice left to make").isDisabled()).toBe(true);
  await shows(dialog, "101 · Caps · Daily cap (CNY) · Amount Mine: 200 CNY Theirs: 300 CNY");
  await dialog.getByLabel("Mine: 200 CNY").check();
  await button("Continue from the latest version").click();
  await save();
  expect((await table()).channels).toEqual([channel("200 CNY", 30, ["alipay", "wechat", "card"])]);
});

test("a draft outlives Escape and Back, a failed preview is tried again, and a lost answer is still a save", async () => {
  const { page, main, dialog, button, goTo, save, table, version } = await openConsole();
  await goTo("History");
  await goTo("Channels");
  await button("Edit weights").click();
  await button("Save").click({ force: true });
  await shows(dialog, "There is nothing to save yet");
  await page.getByLabel("Weight of Alipay").fill("9");
  await page.keyboard.press("Escape");
  await button("Edit weights").click();
  await page.goBack();
  await shows(main, "Every change to the table");
  await page.goForward();

  await page.route("**/v1/preview", (route) => route.abort(), { times: 1 });
  await button("Edit weights").click();
  await shows(dialog, "The console keeps trying");
  await shows(dialog, "Weight 4 → 9");
  await page.route("**/v1/table", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await save();
  await shows(page.locator("body"), `Saved as version ${version + 1}`);
  expect(weights(await table())).toEqual([9, 3, 1]);
});

test("a save whose answer is lost is still a save after the form has been closed", async () => {
  const { page, dialog, button, version } = await openConsole();
  await button("Edit weights").click();
  await page.getByLabel("Weight of Alipay").fill("7");
  await shows(dialog, "Weight 4 → 7");
  let isCut = false;
  await page.route("**/v1/**", async (route) => {
    if (route.request().method() === "PUT") {
      isCut = true;
      await route.fetch();
    }
    await (isCut ? route.abort() : route.continue());
  });
  await button("Save").click();
  await shows(dialog, "The service is not answering");
  await shows(dialog, "If you were saving");
  await page.keyboard.press("Escape");
  await shows(page.locator("body"), "The save is not confirmed");

  isCut = false;
  await button("Edit weights").click();
  await shows(page.locator("body"), `Saved as version ${version + 1}`);
  await dialog.waitFor({ state: "detached" });
});

test("an upload that gets no answer is sent again, and outlives a change to its file", async () => {
  const { page, dialog, button } = await openConsole();
  const file = join(tempFolder(), "channels.csv");
  writeFileSync(file, "id,weight\n101,6\n");
  await page.route("**/v1/sheet*", (route) => route.abort());
  await button("Upload sheet").click();
  await page.getByLabel("File", { exact: true }).setInputFiles(file);
  await shows(dialog, "The console keeps trying");
  writeFileSync(file, "id,weight\n");
  await page.unroute("**/v1/sheet*");
  await shows(dialog, "Weight 4 → 6");
  await button("Cancel").click();
});

test("rules are added, edited, reordered and removed, and the table can be downloaded", async () => {
  const rule = (name) => ({ name, when: { method: [name] }, use: [{ 101: 1 }] });
  const { page, main, dialog, button, goTo, save, table } = await openConsole({
    ...threeChannels,
    rules: [rule("card"), rule("wallet")],
  });
  await goTo("Rules");
  await button("Edit rules").click();
  await button("Edit card").click();
  await dialog.getByLabel("Weight of Alipay").fill("2");
  await button("+ Add a rule").click();
  await dialog.getByLabel("Name", { exact: true }).fill("large");
  await shows(dialog.getByRole("alert"), "large · Channels:");
  await button("+ Add an amount range").click();
  await dialog.getByLabel("Least amount").fill("5,000 CNY");
  await button("+ Add an attribute").click();
  await dialog.getByLabel("Attribute", { exact: true }).fill("plan");
  await dialog.getByLabel("Values").fill("pro；team");
  await dialog.getByLabel("Channel", { exact: true }).selectOption("103");
  await button("Add to tier").click();
  await button("+ Add a tier").click();
  await dialog.getByRole("group", { name: "Tier 2" }).getByText("Add to tier").click();
  await button("Remove wallet").click();
  await button("Move large up").press("Enter");
  await shows(dialog, "Saving removes 1 setting Rules: wallet");
  expect(await page.locator(":focus").getAttribute("aria-label")).toBe("Move large up");
  await save();
  const when = { amount: [{ min: "5000 CNY" }], attributes: { plan: ["pro", "team"] } };
  expect((await table()).rules).toEqual([
    { name: "large", when, use: [{ 103: 1 }, { 101: 1 }] },
    { ...rule("card"), use: [{ 101: 2 }] },
  ]);
  await shows(main, "1. large Condition Amount ≥ 5000 CNY · plan = pro, team Tier 1 UnionPay (103) × 1");

  await goTo("Channels");
  const [download] = await Promise.all([page.waitForEvent("download"), button("Download table").click()]);
  expect(JSON.parse(readFileSync(await download.path(), "utf8"))).toEqual(await table());
});

test("in a filtered list, a double click changes one channel", async () => {
  const channels = Array.from({ length: 10 }, (_, n) => ({ id: `c${n}` }));
  const { page, button, table } = await openConsole({ channels });
  await button("Active 10").click();
  await button("Put c3 in maintenance").hover();
  for (const clickCount of [1, 2]) {
    await page.mouse.down({ clickCount });
    await page.mouse.up({ clickCount });
    await button("Resume c3").waitFor();
  }
  await button("Resume c3").click({ trial: true });
  expect((await table()).channels.filter(({ status }) => status)).toEqual([
    { id: "c3", status: "maintenance" },
  ]);
});

test("a rate limit, provider codes and metadata are edited, and what was not touched stays", async () => {
  const [alipay, ...others] = threeChannels.channels;
  const meta = { mchid: "190", status: " ", use: { tiers: [] } };
  const caps = [{ per: "hour", count: 5 }];
  const { page, main, dialog, button, goTo, save, table } = await openConsole({
    timezone: "UTC",
    holdout: "5%",
    channels: [{ ...alipay, meta, caps, codes: { BUSY: "failed" } }, ...others],
  });
  await button("Edit Alipay (101)").click();
  await dialog.getByText("Caps and rebates").click();
  await dialog.getByLabel("Rate limit").selectOption("Per minute");
  await dialog.getByLabel("Most attempts").fill("600");
  await dialog.getByText("Provider codes and metadata").click();
  await dialog.getByLabel("Value", { exact: true }).first().fill("191");
  await dialog.getByLabel("Outcome").selectOption("Declined");
  for (const text of ["600 a minute", "mchid 190 → 191", "BUSY Channel failed → Declined"])
    await shows(dialog, text);
  await save();
  expect(await table()).toMatchObject({ holdout: "5%" });
  expect((await table()).channels[0]).toEqual({
    ...alipay,
    caps,
    meta: { ...meta, mchid: "191" },
    codes: { BUSY: "declined" },
    rateLimit: { per: "minute", count: 600 },
  });
  await goTo("History");
  await shows(main, "Rate limit: added 600 a minute");
  expect(await page.getByRole("alert").count()).toBe(0);
});
