import { expect, test } from "vitest";
import { seeded } from "../../src/apps/simulate/seeded.js";
import { channelOf, fleet, pay, weighted } from "../support/routers.js";

test("channels that always fail 60% to 85% of attempts are out under 1% of the time, and still ejected when dead", async () => {
  const rates = { gold: 0.406, money: 0.219, uk: 0.194, simple: 0.158 };
  const { routers, router, clock } = await fleet(weighted({ gold: 32, money: 83, uk: 265, simple: 124 }), {
    size: 2,
  });
  const random = seeded(3);
  let out = 0;
  for (let second = 0; second < 6000; second++) {
    for (let n = 0; n < 10; n++)
      await pay(routers[n % 2], (id) => (random() < rates[id] ? "success" : "failed"));
    await clock.advance(1000);
    if (second >= 1000) out += router.status().channels.filter(({ state }) => state === "ejected").length;
  }
  expect(out / 4 / 5000).toBeLessThan(0.01);
  for (let n = 0; n < 200 && channelOf(router, "uk").state !== "ejected"; n++)
    await pay(router, "failed", { channels: ["uk"] });
  expect(channelOf(router, "uk").state).toBe("ejected");
});
