import { describe, expect, it } from "vitest";
import { diffTables, undoChanges } from "../../src/table/changes.js";
import { patchChannel, withChannels, withoutChannel } from "../../src/table/patch.js";
import { parseEdit, parseTable } from "../../src/table/schema.js";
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

it.each([
  [byFee, { id: 3, weight: 1, fee: "1%" }, "weight"],
  [bare, [{ id: 3 }, { id: 4, weight: 1 }], "[1].weight"],
  [bare, { id: 3, fee: "1%" }, "fee"],
  [weighted, { id: 3, weight: 1, fee: "1%", merchant: "m1" }, "merchant"],
])("blames a new channel for a key that the others do not have (%#)", async (table, given, field) => {
  expect(await problemsOf(() => withChannels(table, given))).toEqual([
    { field, message: expect.stringContaining("the other channels have none") },
  ]);
});

it("names each place that still uses a channel which is to be removed", async () => {
  const table = parseTable({ ...bare, fallback: 1, rules: [{ use: [{ 2: 1 }, { 1: 1 }] }] });
  const message = 'still uses channel "1"; change this first';
  expect(await problemsOf(() => withoutChannel(table, 1))).toEqual([
    { field: "fallback", message },
    { field: "rules[0].use[1].1", message },
  ]);
});

it("records a removal as one change, and undoes any removals, additions and moves", () => {
  const tableOf = (ids) => parseTable({ channels: [...ids].map((id) => ({ id })) });
  const before = tableOf("abcde");
  expect(diffTables(before, tableOf("acde"))).toEqual([{ channel: "b", from: { id: "b" }, at: 1 }]);
  for (const after of ["bd", "xaye", "eca", "x", "dxb"].map(tableOf))
    expect(undoChanges(after, diffTables(before, after))).toEqual(before);
});

it("gives a holdout that is too large a code, as every other problem has", async () => {
  expect(await problemsOf(() => parseTable({ ...bare, holdout: "60%" }))).toEqual([
    { field: "holdout", message: "must be at most 50%" },
  ]);
});

it("checks an edit against the parts of the live table that it leaves alone", async () => {
  const ruled = parseTable({ ...bare, rules: [{ use: [{ 2: 1 }] }] });
  expect(await problemsOf(() => parseEdit({ ...ruled, channels: [{ id: "1" }] }, ruled))).toEqual([
    { field: "rules[0].use[0].2", message: 'the table has no channel "2"' },
  ]);

  const method = Array.from({ length: 100 }, (_, n) => `${n}`.padEnd(250, "x"));
  const many = (from) => Array.from({ length: 250 }, (_, n) => ({ id: `${from + n}`, accepts: { method } }));
  const half = parseTable({ channels: many(0) });
  for (const edit of [
    () => withChannels(half, many(250)),
    () => parseEdit({ channels: many(0).concat(many(250)) }, half),
  ])
    expect(await problemsOf(edit)).toEqual([{ message: expect.stringMatching(/more than \d+ characters/) }]);
});
