import { randomInt } from "node:crypto";
import { getHeapStatistics } from "node:v8";
import aliasSampling from "@keystonehq/alias-sampling";
import { createRouter } from "../dist/index.js";
import { figure, sideBySide, verdict } from "./support/measure.js";
import { plainTable, ruledTable, variedPayments } from "./support/tables.js";

const CALLS = 4_000_000;

/** The usual way: running totals, one random integer, a binary search. */
function intervals({ channels }) {
  let total = 0;
  const ends = channels.map(({ weight }) => (total += weight));
  return () => {
    const point = randomInt(total);
    let [low, high] = [0, ends.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (point < ends[middle]) high = middle;
      else low = middle + 1;
    }
    return channels[low];
  };
}

let loops = 0;

/** Nanoseconds a call. Each contender gets a loop of its own, so that none is compiled for another's calls. */
function timed(call, calls = CALLS) {
  const loop = new Function(
    "call",
    "calls",
    `let last; for (let n = 0; n < calls; n++) last = call(n); return last; // ${loops++}`,
  );
  return () => {
    const start = performance.now();
    if (loop(call, calls) === undefined) throw new Error("The draw gave nothing.");
    return ((performance.now() - start) * 1e6) / calls;
  };
}

for (const size of [10, 1000]) {
  const table = plainTable(size);
  const router = await createRouter({ table });
  const sampler = aliasSampling.default(
    table.channels.map(({ weight }) => weight),
    table.channels,
  );
  const pick = timed(() => router.pick());
  const ns = await sideBySide({
    pick,
    intervals: timed(intervals(table)),
    alias: timed(() => sampler.next()),
  });
  const versus = (rival) =>
    `${figure(ns.pick)} ns against ${figure(ns[rival])} ns, ${figure(ns[rival] / ns.pick)}×`;
  verdict(
    `pick(), ${size} channels, against intervals`,
    versus("intervals"),
    "4×",
    ns.intervals >= 4 * ns.pick,
  );
  verdict(`pick(), ${size} channels, against alias-sampling`, versus("alias"), "faster", ns.alias > ns.pick);

  gc();
  const before = getHeapStatistics().used_heap_size;
  pick();
  const bytes = (getHeapStatistics().used_heap_size - before) / CALLS;
  verdict(
    `pick(), ${size} channels, heap`,
    `${figure(bytes)} bytes a pick`,
    "no allocation",
    bytes >= 0 && bytes < 0.1,
  );
  await router.close();
}

{
  const size = 100;
  const router = await createRouter({ table: ruledTable(size, size) });
  const payments = variedPayments(2 ** 14);
  const ns = await sideBySide({
    pick: timed((n) => router.pick(payments[n & (payments.length - 1)]), CALLS / 4),
    intervals: timed(intervals(plainTable(size))),
  });
  const measured = `${figure(ns.pick)} ns against ${figure(ns.intervals)} ns, ${figure(ns.pick / ns.intervals)}× the cost`;
  verdict(
    `pick(payment), ${size} channels and rules, against intervals`,
    measured,
    "under 5×",
    ns.pick < 5 * ns.intervals,
  );
  await router.close();
}
