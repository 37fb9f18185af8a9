import { expect, test } from "vitest";
import { eventually, openConsole, shows, threeChannels } from "./browser.js";

const weights = ({ channels }) => channels.map(({ weight }) => weight);

test("new weights are previewed, saved by keyboard under the operator's name, and followed by draws", async () => {
  const { page, dialog, button, row, table, drawn, admin } = await openConsole();
  await button("Preferences").click();
  await page.getByLabel("Your name").fill("夜班");
  await page.keyboard.press("Escape");

  await button("Edit weights").press("Enter");
  await page.getByLabel("Weight of Alipay").fill("four");
  await shows(dialog.getByRole("alert"), "Alipay · Weight:");
  expect(await button("Save").isDisabled()).toBe(true);

  await page.getByLabel("Weight of Alipay").fill("0");
  await page.getByLabel("Weight of UnionPay").fill("3");
  await shows(dialog, "WeChat Pay 37.5% → 50.0%");
  expect(weights(await table())).toEqual([4, 3, 1]);

  await page.keyboard.press("Enter");
  await dialog.waitFor({ state: "detached" });
  expect(await row("UnionPay")).toContain("50.0% target");
  expect(await drawn()).toEqual(["102", "103"]);
  expect((await admin("GET /v1/history")).body.history[0].by).toContain("夜班");
  expect(await page.locator(":focus").innerText()).toBe("Edit weights");
});

test("maintenance takes one click, and a rollback says that it reopens the channel", async () => {
  const { page, dialog, button, row, table, drawn } = await openConsole();
  await button("Put UnionPay in maintenance").dblclick();
  await button("Resume UnionPay").waitFor();
  expect(await row("UnionPay")).toContain("Maintenance Until someone resumes it");
  expect(await drawn()).toEqual(["101", "102"]);

  await button("Resume UnionPay").click();
  await button("Put UnionPay in maintenance").waitFor();
  await button("Put Alipay in maintenance").click();
  await button("Resume Alipay").waitFor();
  expect(await drawn()).not.toContain("101");

  await page.getByRole("link", { name: "History" }).click();
  await shows(page.getByRole("main"), "Alipay · Status Active → Maintenance");
  await button("Roll back to version 1").click();
  await shows(dialog, "This reopens Alipay");
  await button("Save and reopen").click();
  await shows(page.getByRole("main"), "Version 5 · Rolled back");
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
  await shows(dialog, "WeChat Pay · Weight 3 → 7");
  expect(await page.locator(":focus").inputValue()).toBe("10");
  await button("Continue from the latest version").click();

  // This time the other save lands while ours is on its way, so only If-Match can catch it.
  const overtake = async (route) => {
    await admin("PATCH /v1/channels/103", { weight: 2 });
    await route.continue();
  };
  await shows(dialog, "Alipay · Weight 4 → 10");
  await page.route("**/v1/table", overtake, { times: 1 });
  const refusal = page.waitForResponse((response) => response.request().method() === "PUT");
  await button("Save").click();
  expect((await refusal).status()).toBe(412);
  await shows(dialog, "UnionPay · Weight 1 → 2");
  expect(weights(await table())).toEqual([4, 7, 2]);

  await button("Continue from the latest version").click();
  await button("Save").click();
  await eventually(async () => weights(await table())).toEqual([10, 7, 2]);
});

test("channels are added, edited and removed, and keys that the form did not touch survive", async () => {
  const accepts = { method: ["alipay"], amount: { max: "500 CNY" }, attributes: { plan: ["pro"] } };
  const { page, dialog, button, table } = await openConsole({
    channels: [
      { id: "101", name: "Alipay", fee: "0.5%", accepts },
      { id: "102", name: "WeChat Pay", fee: "1%" },
    ],
  });
  const save = async () => {
    await button("Save").click();
    await dialog.waitFor({ state: "detached" });
  };
  await button("Settings").click();
  await page.getByLabel("Time zone").fill("Asia/Shanghai");
  await save();

  await button("Add channel").click();
  await dialog.getByLabel("ID", { exact: true }).fill("007");
  await dialog.getByLabel("Weight").fill("500");
  await dialog.getByText("Caps and rebates").click();
  await button("+ Add a cap").click();
  await dialog.getByLabel("Amount", { exact: true }).fill("1,000 CNY");
  await shows(dialog, "After this they are fixed numbers");
  await save();

  await button("Edit Alipay").click();
  await dialog.getByText("Accepted payments").click();
  await dialog.getByLabel("Methods").fill("alipay，card");
  await save();

  await button("Edit WeChat Pay").click();
  await dialog.getByLabel("Remove this channel").check();
  await save();
  expect((await table()).channels).toEqual([
    {
      id: "101",
      name: "Alipay",
      fee: "0.5%",
      weight: 2000,
      accepts: { ...accepts, method: ["alipay", "card"], amount: [accepts.amount] },
    },
    { id: "007", weight: 500, caps: [{ per: "day", amount: "1000 CNY" }] },
  ]);
});

test("an upload shows its mistakes, what it would drop and what it would reopen", async () => {
  const rules = [{ when: { method: ["card"] }, use: [{ 102: 1 }] }];
  const [alipay, ...others] = threeChannels.channels;
  const { page, dialog, button, table } = await openConsole({
    channels: [{ ...alipay, status: "maintenance", accepts: { method: ["alipay"] } }, ...others],
    rules,
  });
  const upload = (text) =>
    page
      .getByLabel("File", { exact: true })
      .setInputFiles({ name: "渠道.csv", mimeType: "text/csv", buffer: Buffer.from(text) });
  await button("Upload sheet").click();
  await upload("id,name,weight\n101,Alipay,1\n102,WeChat Pay,-9\n");
  await shows(dialog.getByRole("alert"), "Row 3");

  await upload("id,name,weight\n101,Alipay,1\n102,WeChat Pay,9\n");
  await shows(dialog, "would be dropped Rules Accepted payments: Alipay Whole channels: UnionPay");
  await shows(dialog, "This reopens Alipay");

  await page.getByLabel("Keep the settings that the file leaves out").check();
  await button("Save").click();
  await eventually(table).toEqual({
    channels: [
      { ...alipay, weight: 1, status: "maintenance", accepts: { method: ["alipay"] } },
      { id: "102", name: "WeChat Pay", weight: 9 },
    ],
    rules,
  });
});
