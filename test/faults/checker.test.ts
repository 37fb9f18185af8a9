import { expect, test } from "vitest";
import { check, LONGEST_CALL_MS } from "./checker.js";

/** A run that keeps every promise: p is voided on "capped", which makes room for q, and is then paid on "a". */
function soundRun() {
  const events = [{ type: "table", router: "r", at: 0, heldOut: ["off"] }];
  const call = (type, input, result) => {
    const [at, call] = [events.length, `${events.length}`];
    const pair = [
      { type, router: "r", call, at, input },
      { type: "answer", router: "r", call, at: at + 1, starvedMs: 0, result },
    ];
    events.push(...pair);
    return { asked: pair[0], answer: pair[1] };
  };
  const route = (id, attempt, channel) =>
    call("route", { id, amount: 5 }, { paymentId: id, attempt, channel, repeat: false });
  const report = (attempt, channel, outcome) =>
    call("report", { paymentId: "p", attempt, channel, outcome }, {});
  return {
    pick: call("pick", undefined, { channel: "a" }),
    first: route("p", 1, "capped"),
    voided: report(1, "capped", "voided"),
    other: route("q", 1, "capped"),
    second: route("p", 2, "a"),
    paid: report(2, "a", "success"),
    route,
    events,
    stored: [
      {
        id: "p",
        amount: 5,
        attempts: [
          { attempt: 1, channel: "capped", outcome: "voided" },
          { attempt: 2, channel: "a", amount: 5, outcome: "success" },
        ],
      },
      {
        id: "q",
        amount: 5,
        attempts: [{ attempt: 1, channel: "capped", open: true, reservedUntil: "later" }],
      },
    ],
    channels: [
      { id: "a", caps: [], volume: { CNY: 5 } },
      { id: "capped", caps: [{ limit: 1, used: 1 }], volume: {} },
    ],
    killed: [],
    keptData: true,
  };
}

test("the checker passes a sound run", () => expect(check(soundRun())).toEqual([]));

test.each([
  ["failed with no_channel", (run) => Object.assign(run.pick.answer, { error: "no_channel" })],
  ["never answered", (run) => run.events.pop()],
  ["hung", (run) => Object.assign(run.paid.answer, { at: 2 * LONGEST_CALL_MS })],
  ["in maintenance", (run) => Object.assign(run.pick.answer.result, { channel: "off" })],
  ["counted 10 of 5", (run) => Object.assign(run.channels[0].volume, { CNY: 10 })],
  ["counted 0, but", (run) => Object.assign(run.channels[0].volume, { CNY: 0 })],
  [
    "2 reservations against a cap of 1",
    (run) => Object.assign(run.voided.asked.input, { outcome: "pending" }),
  ],
  ["has used 2", (run) => Object.assign(run.channels[1].caps[0], { used: 2 })],
  ["was open beside", (run) => run.route("q", 2, "a")],
  ["was open beside", (run) => run.route("q", 1, "a")],
  ["as new twice", (run) => run.route("p", 2, "a")],
  ["two open attempts", (run) => run.stored[1].attempts.push({ channel: "a", open: true })],
  ["not in the store", (run) => run.stored.pop()],
  ["never announced", (run) => Object.assign(run, { keptData: false })],
  ["though there was none", (run) => run.events.push({ type: "storeReset", at: 0 })],
  ["is lost", (run) => Object.assign(run.stored[0].attempts[1], { outcome: undefined })],
])("the checker finds: %s", (finding, spoil) => {
  const run = soundRun();
  spoil(run);
  expect(check(run)).toContainEqual(expect.stringContaining(finding));
});

test("the checker still finds an order that is taken for new after an announced loss", () => {
  const run = { ...soundRun(), keptData: false };
  run.events.push({ type: "storeReset", at: run.events.length });
  run.stored.shift();
  expect(check(run)).toEqual([]);
  run.route("p", 2, "a");
  expect(check(run)).toContainEqual(expect.stringContaining("as new twice"));
});

test("after a loss, the checker wants a cap to count each reservation but those that were freed", () => {
  const run = { ...soundRun(), keptData: false };
  run.events.push({ type: "storeReset", at: run.events.length });
  run.stored[0].attempts = [{ attempt: 1, channel: "capped", open: true, reservedUntil: "later" }];
  expect(check(run)).toEqual([]);
  run.channels[1].caps[0].used = 0;
  expect(check(run)).toEqual(["capped has used 0 of its cap, but its records add up to 1"]);
});

test("a success may count twice across a loss only if its router lost the store during that call", () => {
  const run = { ...soundRun(), keptData: false };
  run.events.push({ type: "storeReset", at: run.events.length });
  run.channels[0].volume.CNY = 10;
  expect(check(run)).toEqual(["a counted 10 of 5 reported"]);
  run.events.push({ type: "degraded", degraded: true, router: "r", at: run.paid.answer.at });
  expect(check(run)).toEqual([]);
});
