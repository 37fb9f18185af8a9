import { deepEqual, equal, notEqual } from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { DAY_MS } from "../../clock.js";
import { EPOCH, type Kept, SEQUENCES } from "../../stores/store.js";
import {
  AWKWARD_TEXTS,
  type Checks,
  counter,
  documents,
  eventually,
  group,
  listed,
  payment,
  plain,
  write,
} from "./fixture.js";

/** Documents, counters, logs and announcements. */
export const documentChecks: Checks = {
  async "starts empty"(fixture) {
    const pool = await fixture.openEmpty();
    const reading = await pool.read({ documents: ["a"], groups: ["b"], staleOk: true });
    deepEqual([reading.documents, reading.groups, reading.nextDueAt], [[undefined], [new Map()], undefined]);
    deepEqual(await pool.readLog("log", 0), { last: 0, first: 1, entries: [] });
    for (const order of ["routedAt", "dueAt", "followUpAt"] as const)
      deepEqual(plain(await pool.listPayments({ order, limit: 10 })), { records: [] });
  },

  async "sets, replaces and deletes documents, large and empty ones too"(fixture) {
    const pool = await fixture.open();
    const large = "表".repeat(1_000_000);
    deepEqual(await pool.change({ set: { a: "1", b: "", c: large } }), []);
    deepEqual(await documents(pool, "b", "x", "a", "c"), ["", undefined, "1", large]);
    await pool.change({ expect: { b: "", c: large }, set: { a: "2", b: undefined } });
    deepEqual(await documents(pool, "a", "b"), ["2", undefined]);
  },

  async "does nothing when a document is not as expected"(fixture) {
    const pool = await fixture.open();
    await pool.change({ set: { a: "1" }, adds: [{ counter: counter("kept"), amount: 1 }] });
    for (const expect of [{ a: "0" }, { a: undefined }, { a: "1", b: "" }]) {
      const result = await pool.change({
        expect,
        set: { a: "2" },
        reset: [counter("kept")],
        adds: [{ counter: counter("n"), amount: 1 }],
        append: { log: "log", entry: "x", keep: 5 },
      });
      equal(result, undefined);
    }
    deepEqual(await documents(pool, "a"), ["1"]);
    deepEqual(await group(pool), new Map([["kept", 1]]));
    equal((await pool.readLog("log", 0)).last, 0);
  },

  async "lets one of many racing changes win"(fixture) {
    const pools = await fixture.openTwo();
    const race = Array.from({ length: 40 }, (_, n) =>
      pools[n % 2]!.change({ expect: { a: undefined }, set: { a: `${n}` } }),
    );
    const winners = (await Promise.all(race)).flatMap((result, n) => (result ? [`${n}`] : []));
    deepEqual(await documents(pools[0], "a"), winners);
  },

  async "drops documents and groups in time, but not what was rewritten to stay"(fixture) {
    const pool = await fixture.open();
    const add = (name: string, keepMs?: number) => ({
      counter: { group: name, name: "n", keepMs },
      amount: 1,
    });
    await pool.change({
      set: { brief: "1", renewed: "1" },
      keepMs: 700.5,
      adds: [add("brief", 350), add("long", 60_000), add("lasting")],
    });
    await pool.change({ set: { renewed: "2" } });
    await sleep(750);
    deepEqual(await documents(pool, "brief", "renewed"), [undefined, "2"]);
    deepEqual(await pool.change({ expect: { brief: undefined } }), []);
    await eventually(async () => equal((await group(pool, "brief")).size, 0));
    deepEqual(
      await pool.change({ adds: [add("brief", 350), add("long", 60_000), add("lasting")] }),
      [1, 2, 2],
    );
  },

  async "keeps a whole group for as long as any of it is added to"(fixture) {
    const pool = await fixture.open();
    const add = (name: string) =>
      pool.change({ adds: [{ counter: { ...counter(name), keepMs: 1000 }, amount: 1 }] });
    await add("early");
    for (let count = 0; count < 22; count++) await Promise.all([add("busy"), sleep(100)]);
    deepEqual(Object.fromEntries(await group(pool)), { early: 1, busy: 22 });
  },

  async "resets counters, then adds in order, stops at 0, and loses no digit"(fixture) {
    const pool = await fixture.open();
    const most = Number.MAX_SAFE_INTEGER;
    const adds = [5, -9, most - 2, 1].map((amount) => ({ counter: counter("n"), amount }));
    deepEqual(await pool.change({ adds }), [5, 0, most - 2, most - 1]);

    const last = { counter: counter("n"), amount: 1, limit: most };
    const result = await pool.writePayment(write(payment("a"), { adds: [last] }));
    deepEqual(result.kind === "written" && result.values, [most]);
    deepEqual(await pool.writePayment(write(payment("b"), { adds: [last] })), {
      kind: "refused",
      add: 0,
      value: most,
    });
    deepEqual(await group(pool), new Map([["n", most]]));

    const reset = [counter("n"), counter("never added to")];
    deepEqual(await pool.change({ reset, adds: [{ counter: counter("n"), amount: 2 }] }), [2]);
    await pool.change({ reset });
    deepEqual(await group(pool), new Map());
  },

  async "takes ten thousand adds in one change"(fixture) {
    const pool = await fixture.open();
    await pool.change({
      adds: Array.from({ length: 10_000 }, (_, n) => ({ counter: counter(`${n}`), amount: 1 })),
    });
    equal((await group(pool)).size, 10_000);
  },

  async "numbers a log's entries, keeps the newest, and reads them in pages"(fixture) {
    const pool = await fixture.open();
    for (const entry of "abcde") await pool.change({ append: { log: "log", entry, keep: 3 } });
    const page = (first: number, entries: string, last = 5) => ({ last, first, entries: [...entries] });
    deepEqual(await Promise.all([0, 2, 3, 5, 9].map((after) => pool.readLog("log", after))), [
      page(3, "cde"),
      page(3, "cde"),
      page(4, "de"),
      page(6, ""),
      page(6, ""),
    ]);
    deepEqual(await pool.readLog("log", 0, 2), page(3, "cd"));
    deepEqual(await pool.readLog("log", 3, 1), page(4, "d"));
    await pool.change({ append: { log: "log", entry: "f", keep: 1 } });
    deepEqual(await pool.readLog("log", 0), page(6, "f", 6));
  },

  async "lets an empty log start at a given number"(fixture) {
    const pool = await fixture.open();
    for (const entry of "ab") await pool.change({ append: { log: "log", entry, keep: 3, first: 70 } });
    deepEqual(await pool.readLog("log", 0), { last: 71, first: 70, entries: ["a", "b"] });
  },

  async "names all that it holds, with the time that each has left"(fixture) {
    const pool = await fixture.open();
    const add = (group: string, keepMs?: number) => ({ counter: { group, name: "n", keepMs }, amount: 1 });
    await pool.change({ set: { "表 *": "", gone: "1" }, adds: [add("lasting"), add("brief", DAY_MS)] });
    await pool.change({ set: { gone: undefined }, append: { log: "log:1", entry: "x", keep: 1 } });
    await pool.change({ set: { brief: "1" }, keepMs: DAY_MS, announce: true });
    const { documents, groups, logs } = await pool.contents();
    const lasts = (keepMs: number) => (keepMs > DAY_MS - 60_000 && keepMs <= 2 * DAY_MS ? "a day" : keepMs);
    const byName = (kept: Kept[]) =>
      Object.fromEntries(
        kept.map(({ name, keepMs }) => [name, keepMs === undefined ? "ever" : lasts(keepMs)]),
      );
    deepEqual(byName(documents), { [EPOCH]: "ever", "表 *": "ever", brief: "a day" });
    deepEqual(byName(groups.filter(({ name }) => name !== SEQUENCES)), { lasting: "ever", brief: "a day" });
    deepEqual(logs, ["log:1"]);
  },

  async "keeps pools apart, whatever their names"(fixture) {
    // The suffix lets the suite run again on the same server.
    const suffix = randomUUID().slice(0, 8);
    const pools = await Promise.all(AWKWARD_TEXTS.map((name) => fixture.open(suffix + name.slice(0, 248))));
    for (const pool of pools) {
      const adds = [{ counter: counter("n"), amount: 1 }];
      const append = { log: "log", entry: "x", keep: 9 };
      deepEqual(await pool.change({ expect: { a: undefined }, set: { a: "1" }, adds, append }), [1]);
      equal((await pool.writePayment(write(payment("p")))).kind, "written");
    }
    for (const pool of pools) {
      equal((await listed(pool)).length, 1);
      equal((await listed(pool, { order: "dueAt" })).length, 1);
      deepEqual(await group(pool), new Map([["n", 1]]));
      deepEqual(await pool.readLog("log", 0), { last: 1, first: 1, entries: ["x"] });
    }
  },

  async "pushes an announced change to the pool's other handles only"(fixture) {
    const [writer, reader] = await fixture.openTwo();
    const stranger = await fixture.open();
    await writer.change({ set: { quiet: "1" } });
    await writer.change({ expect: { quiet: "0" }, set: { failed: "1" }, announce: true });
    await writer.change({ set: { a: "1", "表 b": undefined }, announce: true });
    await eventually(() => deepEqual(reader.heard.pushed, fixture.storePushes ? [["a", "表 b"]] : []));
    deepEqual(await documents(reader, "a"), ["1"]);
    await eventually(() => notEqual(reader.heard.polls, 0));
    deepEqual([writer.heard.pushed, stranger.heard.pushed, reader.heard.warnings], [[], [], []]);
  },
};
