import { expect, onTestFinished, test } from "vitest";
import { chineseReason } from "../../console/words/chinese-reasons.js";
import { createRouter } from "../../src/index.js";
import { strategyNames } from "../../src/table/types.js";
import { manualClock } from "../../src/testing/index.js";

const kinds = [
  {},
  { share: { min: "30%" } },
  { weight: 0 },
  { status: "maintenance" },
  { status: "disabled" },
  { hours: "01:00-02:00" },
  { maintenance: [{ from: "2027-01-01T00:00", to: "2027-02-01T00:00" }] },
  { accepts: { method: ["card"] } },
  { accepts: { country: ["SG"] } },
  { caps: [{ per: "day", amount: "1 CNY" }] },
  { caps: [{ per: "hour", amount: "1 CNY" }] },
  { caps: [{ per: "month", amount: "1 USD" }] },
];

// The router words its reasons in English alone, so a new wording must not slip past the console.
test.each(strategyNames)("the console has Chinese for what explain says under %s", async (strategy) => {
  const clock = manualClock(Date.UTC(2027, 0, 15, 12));
  const channels = kinds.map((kind, id) => ({ id, weight: 1, fee: "1%", ...kind }));
  const rules = [
    { name: "新加坡", when: { country: ["SG"] }, use: [{ 1: 1 }] },
    { when: { country: ["JP"] }, use: [{ 1: 1 }] },
  ];
  const router = await createRouter({
    clock,
    table: { strategy, timezone: "UTC", holdout: "50%", channels, rules },
  });
  onTestFinished(() => router.close());
  for (let n = 0; n < 50; n++) router.observe({ channel: "0", outcome: "failed", latencyMs: 100 });
  await clock.advance(1_000);

  const said = ["CN", "SG", "JP"]
    .flatMap((country) =>
      [..."abcdefgh"].map((id) => ({ id, country, channels: id === "a" ? [0] : undefined })),
    )
    .flatMap((traits) => router.explain({ amount: 5_000, currency: "CNY", ...traits }).channels)
    .flatMap(({ reason, steps }) => [
      reason,
      steps[0]?.detail,
      ...steps.slice(1).flatMap((step) => [step.name, step.detail]),
    ])
    .filter(Boolean);
  expect(said.length).toBeGreaterThan(kinds.length);
  expect(said.map(chineseReason).filter((text) => /[a-z]{3}/.test(text))).toEqual([]);
});
