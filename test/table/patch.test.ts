import { describe, expect, it } from "vitest";
import { patchChannel } from "../../src/table/patch.js";
import { parseTable } from "../../src/table/schema.js";
import { baseWeights, hasDerivedWeights } from "../../src/table/weights.js";
import { problemsOf } from "./problems.js";

const weighted = parseTable({
  channels: [
    { id: 1, weight: 4, name: "A" },
    { id: 2, weight: 0 },
  ],
});
const byFee = parseTable({
  channels: [
    { id: 1, fee: "0.55%" },
    { id: 2, fee: "0%", status: "disabled" },
  ],
});
const bare = parseTable({ channels: [{ id: 1 }, { id: 2 }] });

it("takes weights as given, else from fees with a floor, else equal", () => {
  expect([weighted, byFee, bare].map(baseWeights)).toEqual([
    [4, 0],
    [1000 / 0.55, 100_000],
    [1, 1],
  ]);
  expect([weighted, byFee, bare].map(hasDerivedWeights)).toEqual([false, true, false]);
});

describe("patchChannel", () => {
  it("replaces and removes keys, and leaves the old table alone", () => {
    const before = structuredClone(weighted);
    const patched = patchChannel(weighted, 1, { id: "1", name: null, status: "停用", weight: undefined });
    expect(patched).toStrictEqual({
      channels: [
        { id: "1", weight: 4, status: "disabled" },
        { id: "2", weight: 0 },
      ],
    });
    expect(weighted).toStrictEqual(before);
  });

  it("fixes the other weights when one is set among derived or equal ones", () => {
    expect(patchChannel(byFee, 2, { weight: 5 }).channels.map(({ weight }) => weight)).toEqual([
      1000 / 0.55,
      5,
    ]);
    expect(baseWeights(patchChannel(bare, 1, { weight: 3 }))).toEqual([3, 1]);
    expect(hasDerivedWeights(patchChannel(byFee, 1, { fee: "1%" }))).toBe(true);
  });

  it("refuses an unknown channel", () => {
    expect(() => patchChannel(weighted, "__proto__", {})).toThrow(
      expect.objectContaining({ code: "unknown_channel" }),
    );
  });

  it.each([
    [{ id: 3 }, "id", /cannot change/],
    [{ id: null }, "id", /cannot change/],
    [{ weight: -1 }, "weight", /negative/],
    [{ weight: null }, "weight", /on all channels or on none/],
    [{ nmae: null }, "nmae", /did you mean "name"/],
    [{ hours: "08:00-17:00" }, "hours", /timezone/],
  ])("refuses %j", async (patch, field, message) => {
    expect(await problemsOf(() => patchChannel(weighted, 1, patch))).toEqual([
      { field, message: expect.stringMatching(message) },
    ]);
  });
});
