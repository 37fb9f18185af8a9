import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { openPage } from "../console/browser.js";
import { commandIn, folderWith } from "../support/command.js";

const hostile = `</title><img src="x" onerror="document.title='run'">&amp;`;
const ids = [..."abcdefgh"];
const scenario = JSON.stringify({
  name: hostile,
  table: { channels: ids.map((id) => ({ id, name: id === "a" ? hostile : id, fee: "1%" })) },
  duration: "5m",
  traffic: { rate: "10/s", amount: "10 USD" },
  channels: Object.fromEntries(ids.map((id) => [id, { success: id === "a" ? "95%" : "70%" }])),
});

describe("paydraw simulate", { timeout: 60_000 }, () => {
  test("shows progress, prints a table, and writes charts in which names stay text", async () => {
    const folder = folderWith({ "s.json": scenario });
    const { code, stdout, stderr } = await commandIn(folder).paydraw("simulate", "s.json");
    expect(code).toBe(0);
    expect(stderr).toMatch(/done: adaptive/);
    expect(stdout).toMatch(
      /Payments lost +Money lost\nweighted .*\nquality .*\nadaptive .*\noracle .* USD\n/,
    );

    const page = await openPage(pathToFileURL(join(folder, "simulation.html")).href);
    expect(await page.locator("h1").innerText()).toBe(hostile);
    expect(await page.locator(".legend").last().locator("li").allInnerTexts()).toEqual(
      expect.arrayContaining([hostile, "2 more"]),
    );
    expect(await page.locator("img, script, link").count()).toBe(0);
    expect(await page.getByRole("img").count()).toBe(6);
    expect(await page.content()).not.toMatch(/NaN|undefined/);
  });

  test("is repeatable by seed", async () => {
    const folder = folderWith({ "s.json": scenario });
    const run = (seed) =>
      commandIn(folder).json("simulate", "s.json", "--no-report", "--strategy", "adaptive", "--seed", seed);
    const [first, again, other] = await Promise.all([run("7"), run("7"), run("8")]);
    expect(first).toMatchObject({ exit: 0, seed: 7, strategies: [{ name: "adaptive" }] });
    expect(again).toEqual(first);
    expect(other.strategies).not.toEqual(first.strategies);
    expect(existsSync(join(folder, "simulation.html"))).toBe(false);
  });

  test("names the file of a bad scenario, and never writes a report over one", async () => {
    const { paydraw } = commandIn(folderWith({ "bad.yaml": "duration: soon\n" }));
    expect((await paydraw("simulate", "bad.yaml")).stderr).toMatch(/bad\.yaml, duration: /);
    expect(await paydraw("simulate", "bad.yaml", "--report", "bad.yaml")).toMatchObject({ code: 2 });
  });
});
