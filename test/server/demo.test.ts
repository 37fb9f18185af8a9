import { expect, onTestFinished, test, vi } from "vitest";
import { startDemo } from "../../src/apps/server/demo/demo.js";
import { seeded } from "../../src/apps/simulate/seeded.js";
import { startService } from "./support.js";

test("a blocked channel of the demo opens orders that nobody pays, and it alone is ejected", async () => {
  vi.useFakeTimers({
    now: Date.UTC(2027, 0, 15),
    toFake: ["Date", "setTimeout", "clearTimeout", "setInterval", "clearInterval"],
  });
  vi.spyOn(Math, "random").mockImplementation(seeded(1));
  vi.stubEnv("PAYDRAW_SECRET", "a-secret-that-makes-the-draws-repeat");
  const demo = await startDemo();
  onTestFinished(async () => {
    vi.useRealTimers().restoreAllMocks().unstubAllEnvs();
    await demo.close();
  });
  const { admin } = await startService({}, { router: demo.router, demo: demo.endpoints });
  const ejections = async () => (await demo.router.events()).filter(({ type }) => type === "ejected");
  await vi.advanceTimersByTimeAsync(20_000);
  expect(await ejections()).toEqual([]);

  const { body } = await admin("PUT /v1/demo/channels/101", { blocked: true });
  expect(body).toEqual({ broken: [], blocked: ["101"] });
  await vi.advanceTimersByTimeAsync(40_000);
  expect(await ejections()).toMatchObject([
    { channel: "101", reason: expect.stringContaining("orders paid") },
  ]);
});
