import { deepEqual, equal, ok } from "node:assert/strict";
import { hash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { DAY_MS } from "../../clock.js";
import type { PaymentRecord } from "../../payments/record.js";
import { memoryStore } from "../../stores/memory/store.js";
import {
  EPOCH,
  type Fence,
  type PaymentWrite,
  type PaymentWriteResult,
  type PoolStore,
  SEQUENCES,
} from "../../stores/store.js";
import {
  AWKWARD_TEXTS,
  type Checks,
  counter,
  eventually,
  FENCE,
  group,
  listed,
  NOW,
  payment,
  plain,
  stored,
  write,
} from "./fixture.js";

/** Reading and writing one payment. */
export const paymentChecks: Checks = {
  async "writes, replaces and deletes a payment"(fixture) {
    const pool = await fixture.open();
    const open = payment("p", { followUpAt: NOW });
    const paid = payment("p", { revision: 2, attempts: [{ reported: ["success"] }] });
    equal(await stored(pool, open), undefined);
    await pool.writePayment(write(open));
    deepEqual(await stored(pool, open), open);
    await pool.writePayment(write(paid, { expected: open }));
    deepEqual(await stored(pool, open), paid);
    await pool.writePayment(write(open, { expected: paid }));
    await pool.writePayment(write(open, { expected: open, record: undefined }));
    equal(await stored(pool, open), undefined);
    for (const order of ["routedAt", "dueAt", "followUpAt"] as const)
      deepEqual(await listed(pool, { order }), []);
    equal((await pool.read({ documents: [] })).nextDueAt, undefined);
  },

  async "gives back every field of a record, also those of a later release"(fixture) {
    const pool = await fixture.open();
    const later = { addedLater: { list: [1, "two", null], flag: false } };
    const attempt = {
      amount: Number.MAX_SAFE_INTEGER,
      currency: "CNY",
      method: "alipay",
      country: "CN",
      attributes: { tier: "gold", age: 1.5, isNew: false },
      channels: ["a", 7, "7"],
      reserved: ["day:count", "month:amount"],
      reported: ["pending", "unknown", "success"],
      inDoubt: true,
      probe: true,
      unrouted: { number: 1, amount: 5 },
      why: { version: 3, rule: "large", chance: 1 / 3, ...later },
      fee: 0,
      answeredAt: NOW + 1,
      paidDay: 20_000,
      code: "",
      providerId: "0020270101220014000000000000001",
      ...later,
    } as const;
    const full = payment("0012", {
      merchant: "m1",
      attempts: [
        { channel: "b", reported: ["failed"], amount: 0 },
        { ...attempt, channels: [...attempt.channels] },
      ],
      refunds: [{ id: "r1", reference: "0".repeat(32), amount: 5, at: NOW + 2, day: 20_001, ...later }],
      notes: { link: "https://pay.example/?a=1", nested: { empty: [] } },
      followUpAt: NOW + 3,
      epoch: 2,
      revision: Number.MAX_SAFE_INTEGER,
      ...later,
    });
    const nameless = plain({ ...payment("nameless", { attempts: [{ at: NOW + 1 }] }), id: undefined });
    for (const record of [full, nameless]) {
      await pool.writePayment(write(record));
      deepEqual(await stored(pool, record), record);
    }
    deepEqual(await listed(pool), [full, nameless]);
  },

  async "checks a payment's fence, then its record, then its limits"(fixture) {
    const pool = await fixture.open();
    const first = payment("p");
    await pool.writePayment(write(first, { adds: [{ counter: counter("cap"), amount: 7, limit: 7 }] }));
    const adds = [
      { counter: counter("free"), amount: 1 },
      { counter: counter("cap"), amount: 1, limit: 7 },
    ];
    const attempt = async (fields: Partial<PaymentWrite>, id = "p") =>
      plain(await pool.writePayment(write(payment(id, { revision: 3 }), { adds, ...fields })));
    deepEqual(await attempt({ fence: { ...FENCE, epoch: "old" } }), { kind: "fenced" });
    deepEqual(await attempt({}), { kind: "conflict", record: first });
    deepEqual(await attempt({ expected: { ...first, revision: 2 } }), { kind: "conflict", record: first });
    deepEqual(await attempt({ expected: payment("q") }, "q"), { kind: "conflict" });
    deepEqual(await attempt({ expected: first }), { kind: "refused", add: 1, value: 7 });
    deepEqual(await stored(pool, first), first);
    deepEqual(await group(pool), new Map([["cap", 7]]));
  },

  async "raises a writer's sequence, and fences off whoever knows of more than it holds"(fixture) {
    const pool = await fixture.open();
    const sequenceAfter = async (id: string, fence: Fence): Promise<number> => {
      const result = await pool.writePayment(write(payment(id), { fence }));
      ok(result.kind === "written");
      return result.sequence;
    };
    const first = await sequenceAfter("a", { ...FENCE, writer: 2 });
    const second = await sequenceAfter("b", { ...FENCE, writer: 2, sequences: [0, 0, first] });
    ok(first > 0 && second > first);
    deepEqual(await group(pool, SEQUENCES), new Map([["2", second]]));

    const known = { ...FENCE, sequences: [0, 0, second] };
    const record = payment("c");
    const isFenced = async (fence: Fence): Promise<void> => {
      deepEqual(await pool.readPayment(record.key, fence), { kind: "fenced" });
      deepEqual(await pool.writePayment(write(record, { fence })), { kind: "fenced" });
    };
    await isFenced({ ...FENCE, sequences: [0, 0, second + 1] });
    await isFenced({ ...FENCE, sequences: [0, 1] });
    await isFenced({ ...FENCE, epoch: "old" });
    deepEqual(plain(await pool.readPayment(record.key, known)), { kind: "read" });
    await pool.change({ reset: [counter("2", SEQUENCES)] });
    await isFenced(known);
    await pool.change({ set: { [EPOCH]: undefined } });
    await isFenced(FENCE);
  },

  async "lets no race pass a limit or write one payment twice"(fixture) {
    const pools = await fixture.openTwo();
    const adds = [{ counter: counter("cap"), amount: 3, limit: 1000 }];
    const results = await Promise.all(
      Array.from({ length: 2000 }, (_, n) =>
        pools[n % 2]!.writePayment(write(payment(`${n >> 2}`, { revision: n + 1 }), { adds })),
      ),
    );
    const values = results.flatMap((result) => (result.kind === "written" ? result.values : []));
    equal(values.length, 333);
    // A value may be that of the write's whole batch, but it always includes the write itself.
    ok(values.sort((a, b) => a - b).every((value, n) => value >= 3 * (n + 1) && value <= 999));
    deepEqual(await group(pools[0]), new Map([["cap", 999]]));
    equal((await listed(pools[1], { order: "dueAt" })).length, 333);
  },

  async "deletes finished payments in time, but not open ones or those rewritten to stay"(fixture) {
    const pool = await fixture.open();
    const finished = (id: string, keepUntil: number, revision = 1): PaymentRecord =>
      payment(id, { attempts: [{ reported: ["failed"] }], keepUntil, revision });
    const soon = NOW + DAY_MS;
    const open = payment("open", { keepUntil: soon });
    const reopened = payment("reopened", { keepUntil: soon, revision: 2 });
    const extended = finished("extended", NOW + 30 * DAY_MS, 2);
    const expiring = finished("expiring", soon);
    for (const record of [reopened, extended]) {
      const expected = finished(record.id!, soon);
      await pool.writePayment(write(expected));
      await pool.writePayment(write(record, { expected }));
    }
    for (const record of [open, expiring]) await pool.writePayment(write(record));
    deepEqual(await stored(pool, expiring), expiring);

    fixture.skip(3 * DAY_MS);
    await eventually(async () => {
      await pool.read({ documents: [] });
      equal(await stored(pool, expiring), undefined);
    });
    const kept = [open, reopened, extended].sort((a, b) => (a.key < b.key ? -1 : 1));
    deepEqual(await Promise.all(kept.map((record) => stored(pool, record))), kept);
    deepEqual(await listed(pool), kept);
    deepEqual(await listed(pool, { state: "free" }), [extended]);
    equal((await pool.writePayment(write(payment("expiring")))).kind, "written");
  },

  async "deletes no payment by a clock that has yet to be set from the store's"(fixture) {
    const pool = await fixture.openEmpty();
    await pool.change({ set: { [EPOCH]: FENCE.epoch } });
    const record = payment("paid", { attempts: [{ reported: ["success"] }] });
    await pool.writePayment(write(record));
    // A store that has no clock of its own goes by the router's from the start.
    if ((await pool.read({ documents: [] })).now !== undefined) {
      fixture.skip(3 * DAY_MS);
      await sleep(2500);
    }
    deepEqual(await stored(pool, record), record);
  },

  async "keeps any text apart in a record, a search or a counter's name"(fixture) {
    const pool = await fixture.open();
    const records = AWKWARD_TEXTS.map((text, n) =>
      payment(`${n}`, {
        id: text,
        merchant: text,
        notes: { text },
        attempts: [{ channel: text, code: text, at: NOW + n }],
      }),
    );
    await Promise.all(
      records.map((record, n) =>
        pool.writePayment(write(record, { adds: [{ counter: counter(record.id!), amount: n + 1 }] })),
      ),
    );
    deepEqual(await group(pool), new Map(AWKWARD_TEXTS.map((text, n) => [text, n + 1])));
    deepEqual(await listed(pool), records);
    for (const record of records) {
      deepEqual(await stored(pool, record), record);
      deepEqual(await listed(pool, { channel: record.id }), [record]);
      deepEqual(await listed(pool, { merchant: record.id }), [record]);
    }
  },

  async "answers steps that were asked for together as if one after another"(fixture) {
    const [pool, model] = [await fixture.open(), await fixture.open("model", memoryStore())];
    const state = async (store: PoolStore) => [
      await group(store),
      await group(store, "other"),
      await listed(store),
      await listed(store, { order: "dueAt" }),
      (await store.read({ documents: [] })).nextDueAt,
    ];
    // Redis may take steps out of order while it loads a script.
    await stored(pool, payment("a"));
    await pool.writePayment(write(payment("a"), { expected: payment("a") }));

    for (let round = 0; round < 60; round++) {
      const steps = Array.from({ length: 1 + ((round * 37) % 80) }, (_, n) => randomStep(`${round} ${n}`));
      // A read need not see a write that is not yet acknowledged.
      steps.sort((a, b) => Number(b.isRead) - Number(a.isRead));
      // Steps that overlap may take effect in any order, so the model takes them as they were answered.
      const answered: { step: Step; answer: unknown }[] = [];
      await Promise.all(
        steps.map(async (step) => {
          const answer = await run(pool, step);
          answered.push({ step, answer });
        }),
      );
      for (const { step, answer } of answered) deepEqual(answer, await run(model, step));
      deepEqual(await state(pool), await state(model));
    }
  },
};

interface Step extends PaymentWrite {
  isRead: boolean;
}

const WRONG_FENCE: Fence = { ...FENCE, epoch: "f" };

function randomStep(seed: string): Step {
  const bytes = [...hash("sha256", seed, "buffer")];
  const oneOf = <Item>(...items: Item[]): Item => items[bytes.pop()! % items.length]!;
  const id = oneOf(..."abcd");
  // As with a router's records, one revision always has the same content.
  const version = (): PaymentRecord | undefined =>
    oneOf(
      undefined,
      payment(id, { revision: 1, attempts: [{ reserved: ["day:count"] }] }),
      payment(id, { revision: 2 }),
      payment(id, { revision: 3, attempts: [{ reported: ["success"] }] }),
    );
  const add = (name: string) => ({
    counter: counter(name, oneOf("group", "other")),
    amount: oneOf(-4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6),
    limit: oneOf(undefined, 5, 20),
  });
  return {
    isRead: oneOf(false, false, false, true),
    fence: oneOf(WRONG_FENCE, ...Array<Fence>(9).fill(FENCE)),
    key: payment(id).key,
    expected: version(),
    record: version(),
    adds: [add("m"), add("n")],
  };
}

/** Leaves out what may depend on how the store batches its writes. */
async function run(pool: PoolStore, { isRead, ...step }: Step): Promise<unknown> {
  if (isRead) return plain(await pool.readPayment(step.key, step.fence));
  const result: PaymentWriteResult = await pool.writePayment(step);
  return result.kind === "written" ? result.kind : plain(result);
}
