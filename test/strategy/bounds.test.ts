import fc from "fast-check";
import { expect, test } from "vitest";
import { createRouter } from "../../src/index.js";
import { manualClock } from "../../src/testing/index.js";
import { START, teach } from "./support.js";

const channel = fc.record({
  weight: fc.constantFrom(1e-6, 1, 3, 1e9),
  fee: fc.constantFrom("0%", "0.6%", "2.9% + 0.30 USD", "100%"),
  rate: fc.constantFrom(0, 0.5, 0.9, 1),
  min: fc.constantFrom(0, 0, 5, 15),
  max: fc.constantFrom(15, 40, 100, 100),
});

test.each(["quality", "adaptive"])(
  "under %s, bounds hold and the factors explain the weight",
  async (strategy) => {
    const property = fc.asyncProperty(fc.array(channel, { minLength: 1, maxLength: 6 }), async (given) => {
      const channels = given.map(({ weight, fee, min, max }, id) => ({
        id,
        weight,
        fee,
        share: { min: `${min}%`, max: `${max}%` },
      }));
      const clock = manualClock(START);
      const router = await createRouter({
        table: { strategy, channels: [...channels, { id: "rest", weight: 1, fee: "1%" }] },
        clock,
      });
      await teach({ router, clock }, Object.fromEntries(given.map(({ rate }, id) => [id, rate])), 40);

      for (const { id, share, weight, steps } of router.explain({ amount: 500, currency: "USD" }).channels) {
        const { min, max } = given[Number(id)] ?? { min: 0, max: 100 };
        expect(weight).toBeGreaterThan(0);
        expect(share).toBeGreaterThan(min / 100 - 1e-9);
        expect(share).toBeLessThan(max / 100 + 1e-9);
        expect(steps.reduce((product, { value }) => product * value, 1) / weight).toBeCloseTo(1, 9);
      }
      await router.close();
    });
    await fc.assert(property, { seed: 1, numRuns: 100 });
  },
);

test.each(["quality", "adaptive"])(
  "under %s, a greatest share never leaves a payment unrouted",
  async (strategy) => {
    const router = await createRouter({
      table: { strategy, channels: [{ id: "a", share: { max: "10%" } }, { id: "b" }] },
    });
    expect((await router.route({ id: "p", channels: ["a"] })).channel).toBe("a");
    await router.close();
  },
);
