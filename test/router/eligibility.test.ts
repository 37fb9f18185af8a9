import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  channelOf,
  expectShares,
  fleet,
  HOUR,
  pay,
  payment,
  picks,
  routes,
  weighted,
} from "../support/routers.js";

const table = {
  fallback: "spare",
  channels: [
    { id: "ali1", weight: 4, provider: "alipay", accepts: { method: ["alipay"] } },
    {
      id: "ali2",
      weight: 1,
      provider: "alipay",
      accepts: { method: ["alipay"], amount: { max: "500 CNY" } },
    },
    { id: "card1", weight: 2, accepts: { method: ["card"], country: ["US", "DE"] } },
    { id: "card2", weight: 1, accepts: { method: ["card"] } },
    { id: "card3", weight: 1, accepts: { method: ["card"] } },
    { id: "spare", weight: 0, accepts: { currency: ["CNY"] } },
  ],
  rules: [
    {
      name: "pro",
      when: { attributes: { plan: ["pro"] } },
      use: [{ card1: 1, card2: 3, spare: 5 }, { card3: 1 }],
    },
    { when: { amount: { min: "9000 CNY" } }, use: [{ card3: 1 }] },
  ],
};

describe.each([
  [{ method: "alipay" }, { ali1: 4, ali2: 1 }],
  [
    { method: "alipay", amount: 50_000 },
    { ali1: 4, ali2: 1 },
  ],
  [{ method: "alipay", amount: 50_001 }, { ali1: 1 }],
  [{ method: "alipay", currency: "usd" }, { ali1: 1 }],
  [{ method: "card" }, { card2: 1, card3: 1 }],
  [
    { method: "card", country: "de" },
    { card1: 2, card2: 1, card3: 1 },
  ],
  [
    { method: "card", country: "US", channels: ["card1", "card3", "ali1", "gone"] },
    { card1: 2, card3: 1 },
  ],
  [
    { method: "card", country: "US", attributes: { plan: "pro" } },
    { card1: 1, card2: 3 },
  ],
  [{ method: "card", attributes: { plan: "pro" }, channels: ["card3"] }, { card3: 1 }],
  [{ method: "card", attributes: { plan: "pro" }, amount: 900_000 }, { card2: 1 }],
  [{ method: "card", amount: 900_000 }, { card3: 1 }],
  [{ method: "alipay", amount: 900_000 }, { spare: 1 }],
  [{}, { spare: 1 }],
])("a payment of %j", (traits, weights) => {
  test(`is shared as ${JSON.stringify(weights)} by pick, route and explain alike`, async () => {
    const { router } = await fleet(table);
    expectShares(picks(router, 20_000, payment(traits)), weights);
    expectShares(await routes(router, 3_000, traits), weights);
    const total = Object.values(weights).reduce((sum, weight) => sum + weight);
    const explained = router.explain(payment(traits)).channels.filter(({ share }) => share > 0);
    expect(Object.fromEntries(explained.map(({ id, share }) => [id, share * total]))).toEqual(weights);
  });
});

test("the fallback passes the same check, and the error gives every reason", async () => {
  const { router } = await fleet(table);
  const reasons = {
    ali1: "not used by pro",
    ali2: "does not accept this payment's amount",
    card1: "does not accept this payment's method",
    card2: "does not accept this payment's method",
    card3: "does not accept this payment's method",
    spare: "does not accept this payment's currency",
  };
  const refused = payment({ method: "alipay", currency: "USD", attributes: { plan: "pro" } });
  await expect(router.route(refused)).rejects.toMatchObject({ code: "no_channel", reasons });
  expect(Object.fromEntries(router.explain(refused).channels.map(({ id, reason }) => [id, reason]))).toEqual(
    reasons,
  );
  await expect(router.payment(refused.id)).rejects.toMatchObject({ code: "unknown_payment" });
});

test("explain lists the channels in the order that route tries them", async () => {
  const { router } = await fleet(table, { maxChannels: 9 });
  for (let n = 0; n < 5; n++) {
    const traits = payment({ method: "card", country: "US", attributes: { plan: "pro" } });
    const { rule, channels } = router.explain(traits);
    const tried = [];
    do tried.push(await pay(router, "failed", traits));
    while (tried.at(-1).action === "retry");
    const eligible = channels.filter((channel) => channel.eligible);
    expect(tried.map(({ channel }) => channel)).toEqual(eligible.map(({ id }) => id));
    expect([rule, eligible.map(({ tier }) => tier)]).toEqual(["pro", [1, 1, 2, undefined]]);
  }
});

test("pick keeps exact proportions among the few of many channels that accept a payment", async () => {
  const channels = Array.from({ length: 100 }, (_, n) => ({
    id: n,
    weight: 1 + (n % 3),
    accepts: { method: [`m${n % 20}`] },
  }));
  const { router } = await fleet({ channels });
  expectShares(picks(router, 200_000, { method: "m7" }), { 7: 2, 27: 1, 47: 3, 67: 2, 87: 1 });
});

test("matchers agree with a plain reading of them", async () => {
  const some = (...values) => fc.option(fc.subarray(values, { minLength: 1 }), { nil: undefined });
  const range = fc.tuple(fc.integer({ min: 1, max: 5 }), fc.nat(3), fc.constantFrom("JPY", "KRW"));
  const matcher = fc.record({
    method: some("a", "b"),
    plan: some("x", "1"),
    range: fc.option(range, { nil: undefined }),
  });
  const traits = fc.record(
    {
      method: fc.constantFrom("a", "b", "c"),
      amount: fc.nat(9),
      attributes: fc.record({ plan: fc.constantFrom("x", 1, true) }),
    },
    { requiredKeys: [] },
  );
  const property = fc.asyncProperty(
    fc.array(matcher, { minLength: 1, maxLength: 70, size: "max" }),
    traits,
    async (matchers, given) => {
      const channels = matchers.map(({ method, plan, range }, id) => ({
        id,
        accepts: {
          currency: ["JPY", "KRW"],
          method,
          attributes: plan && { plan },
          amount: range && { min: `${range[0]} ${range[2]}`, max: `${range[0] + range[1]} ${range[2]}` },
        },
      }));
      const { router } = await fleet({ channels });
      const expected = matchers.flatMap(({ method, plan, range }, id) =>
        (!method || method.includes(given.method)) &&
        (!plan || plan.includes(String(given.attributes?.plan))) &&
        (!range || (range[2] === "JPY" && given.amount >= range[0] && given.amount <= range[0] + range[1]))
          ? [String(id)]
          : [],
      );
      const explained = router.explain({ ...given, currency: "JPY" }).channels;
      expect(explained.filter(({ eligible }) => eligible).map(({ id }) => id)).toEqual(expected);
    },
  );
  await fc.assert(property, { seed: 2, numRuns: 100 });
});

describe("time", () => {
  async function statesAt(channel, timezone, times) {
    const channels = [
      { id: "a", weight: 1e9, ...channel },
      { id: "b", weight: 1e-3 },
    ];
    const { router, clock } = await fleet({ timezone, channels }, { start: Date.parse(times[0]) });
    const states = [];
    for (const time of times) {
      await clock.advance(Date.parse(time) - clock.now());
      // `pick` reads no clock, so it goes first, to show that a timer told it.
      const picked = router.pick().channel;
      states.push(channelOf(router, "a").state);
      expect(picked).toBe(states.at(-1) === "active" ? "a" : "b");
    }
    return states;
  }

  test("hours run across midnight", async () => {
    const times = ["04T07:59:59", "04T08:07", "04T23:59", "05T02:06:59", "05T02:07"].map(
      (time) => `2027-01-${time}+08:00`,
    );
    expect(await statesAt({ hours: "08:07-02:07" }, "Asia/Shanghai", times)).toEqual([
      "closed",
      "active",
      "active",
      "active",
      "closed",
    ]);
  });

  test("hours follow the wall clock through daylight saving", async () => {
    const spring = ["13T14:00", "14T06:59", "14T07:00", "14T12:59", "14T13:00"].map(
      (time) => `2027-03-${time}Z`,
    );
    expect(await statesAt({ hours: "09:00-02:30" }, "America/New_York", spring)).toEqual([
      "active",
      "active",
      "closed",
      "closed",
      "active",
    ]);
    const autumn = ["05:29", "05:30", "06:00", "06:30"].map((time) => `2027-11-07T${time}Z`);
    expect(await statesAt({ hours: "09:00-01:30" }, "America/New_York", autumn)).toEqual([
      "active",
      "closed",
      "active",
      "closed",
    ]);
  });

  test("a maintenance window opens and closes by itself", async () => {
    const maintenance = [{ from: "2027-02-01T01:01", to: "2027-02-01T03:02" }];
    const times = ["01:00:59", "01:01", "03:01:59", "03:02"].map((time) => `2027-02-01T${time}+08:00`);
    expect(await statesAt({ maintenance }, "Asia/Shanghai", times)).toEqual([
      "active",
      "maintenance",
      "maintenance",
      "active",
    ]);
  });
});

describe("stickyKey", () => {
  const keys = Array.from({ length: 20_000 }, (_, n) => `customer-${n}`);
  const homes = (router) => keys.map((stickyKey) => router.pick({ stickyKey }).channel);

  test("keeps a customer on one channel, and a new weight moves only as many as it must", async () => {
    const { router, clock } = await fleet(weighted({ a: 1, b: 1, c: 2 }));
    const before = homes(router);
    expectShares(before, { a: 1, b: 1, c: 2 });
    await clock.advance(HOUR);
    expect(await routes(router, 5, { stickyKey: keys[7] })).toEqual(Array(5).fill(before[7]));

    await router.updateChannel("a", { weight: 3 });
    const after = homes(router);
    expectShares(after, { a: 3, b: 1, c: 2 });
    expect(new Set(after.filter((channel, n) => channel !== before[n]))).toEqual(new Set(["a"]));
  });

  test("depends on the secret", async () => {
    const [one, other] = await Promise.all(
      ["one", "other"].map((secret) => fleet(weighted({ a: 1, b: 1 }), { secret })),
    );
    const theirs = homes(other.router);
    expectShares(
      homes(one.router).map((channel, n) => String(channel === theirs[n])),
      { true: 1, false: 1 },
    );
  });

  test("goes where it went in every earlier release", async () => {
    const { router } = await fleet(weighted({ a: 1, b: 2, c: 3, d: 4 }));
    expect(homes(router).slice(0, 24).join("")).toMatchInlineSnapshot(`"dbcccccccccddddddbddbdcd"`);
  });
});
