import { existsSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { adminToken, spawnServe, tempFolder } from "../server/support.js";

/** Long, for a loaded machine; a passing test never waits for it. */
const timeout = 20_000;

export const eventually = (read) => expect.poll(read, { timeout });

export const threeChannels = {
  channels: [
    { id: "101", name: "Alipay", weight: 4 },
    { id: "102", name: "WeChat Pay", weight: 3 },
    { id: "103", name: "UnionPay", weight: 1 },
  ],
};

let browser: Browser;

beforeAll(async () => {
  const executablePath = process.env.PATH.split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find(existsSync);
  if (!executablePath) throw new Error("The console's tests need chromium on PATH.");
  browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
});

afterAll(() => browser?.close());

/** The test fails if the page throws, breaks its content security policy or asks another origin for anything. */
export async function openPage(link, options = {}) {
  const context = await browser.newContext({ locale: "en-US", reducedMotion: "reduce", ...options });
  context.setDefaultTimeout(timeout);
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (line) => /Content Security Policy/i.test(line.text()) && faults.push(line.text()));
  page.on("request", (request) => {
    if (new URL(request.url()).origin !== new URL(link).origin) faults.push(request.url());
  });
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(link);
  return page;
}

/** The built `paydraw serve`, with its console open. */
export async function openConsole(table = threeChannels, { token = adminToken, args = [], ...options } = {}) {
  const cwd = tempFolder();
  writeFileSync(join(cwd, "table.json"), JSON.stringify(table));
  const service = await spawnServe(["table.json", ...args], { cwd });
  const page = await openPage(`${service.url}/#token=${token}`, options);
  return {
    ...service,
    cwd,
    page,
    dialog: page.getByRole("dialog"),
    button: (name) => page.getByRole("button", { name, exact: true }),
    /** A channel's row, as one line of text. */
    row: async (name) => squeeze(await page.getByRole("row").filter({ hasText: name }).innerText()),
    table: async () => (await service.admin("GET /v1/table")).body,
    /** The channels that some draws went to. */
    async drawn() {
      const picks = await Promise.all(Array.from({ length: 60 }, () => service.routing("POST /v1/pick", {})));
      return [...new Set(picks.map(({ body }) => body.channel))].sort();
    },
  };
}

export const shows = (place, text) =>
  eventually(async () => squeeze(await place.innerText())).toContain(text);

const squeeze = (text) => text.replace(/\s+/g, " ");
