import * as z from "zod";
import { DAY_MS } from "../../clock.js";
import { invalid } from "../../errors.js";
import { limits } from "../../limits.js";
import { fieldName, flawsIn } from "../../table/check.js";
import { parseDuration } from "../../table/duration.js";
import { parsePercent } from "../../table/fee.js";
import { parseInstant } from "../../table/instant.js";
import { isMapping } from "../../table/json.js";
import { hasMerchants } from "../../table/merchants.js";
import { parseMoney } from "../../table/money.js";
import { across, keyed, list, listOrOne, mapping, scalar } from "../../table/schema/builders.js";
import { brokenRelations, type PlacedFlaw } from "../../table/schema/relations.js";
import { sizeFlaw } from "../../table/schema/size.js";
import { tableSchema } from "../../table/schema/table.js";
import * as value from "../../table/schema/values.js";
import { quote, refuse, suggestion } from "../../table/wording.js";
import { mayApply, peakRateOf, segmentsOf } from "./traffic.js";

const DEFAULT_TIMEOUT_MS = 30_000;
const DEFAULT_EXPIRY_MS = 900_000;

const duration = scalar((text) => {
  const ms = text === "0" ? 0 : parseDuration(text);
  return ms > limits.scenarioDays * DAY_MS ? refuse(`is longer than ${limits.scenarioDays} days`) : ms;
}, {});
const period = duration.check(across((ms) => ms === 0 && "must be longer than 0"));
const chance = scalar(
  (text) => (parsePercent(text) > 1 ? refuse("is more than 100%") : parsePercent(text)),
  {},
);
const money = scalar(
  (text) => (parseMoney(text).amount > 0 ? parseMoney(text) : refuse("must be more than 0")),
  {},
);

/** "10/s", in payments a millisecond. */
const rate = scalar((text) => {
  const [, count, unit] = /^(\d+(?:\.\d+)?) ?\/ ?(s|min|m|h|d)$/.exec(text) ?? [];
  if (count === undefined) refuse(`${quote(text)} is not a rate such as "10/s", "1/min" or "5000/d"`);
  return Number(count) / parseDuration(`1${unit}`);
}, {});

const timing = { at: duration, for: period.optional(), over: duration.optional(), every: period.optional() };

const behaviour = {
  success: chance.optional(),
  conversion: chance.optional(),
  faults: chance.optional(),
  timeouts: chance.optional(),
  latency: duration.optional(),
  late: duration.optional(),
};

const when = mapping({
  method: listOrOne(list(value.text)).optional(),
  currency: listOrOne(list(value.currency)).optional(),
  country: listOrOne(list(value.country)).optional(),
  amount: mapping({ min: money.optional(), max: money.optional() }).optional(),
  attributes: keyed(String, listOrOne(list(value.text)), { example: "{ bank: icbc }" }).optional(),
});

const spreadAmounts = mapping({ median: money, p95: money }).check(
  across(({ median, p95 }) =>
    median.currency === p95.currency
      ? p95.amount < median.amount && "has a p95 below its median"
      : "must have its median and p95 in one currency",
  ),
);

const weightedValues = keyed(String, value.weight, {
  example: "{ icbc: 3, ccb: 1 }, or a number of values",
}).check(across((weights) => !Object.values(weights).some(Boolean) && "needs a value with a weight above 0"));
const valueCount = value.count.check(across((count) => count === 0 && "must be 1 or more"));

/** What the traffic as a whole may say of its payments, and each segment may say otherwise. */
const mix = {
  amount: z.union([spreadAmounts, money]).optional(),
  attributes: keyed(String, z.union([weightedValues, valueCount]), {
    example: "{ bank: { icbc: 3, ccb: 1 } }",
  }).optional(),
};

const flag = scalar(
  (text) => (text === "true" || text === "false" ? text === "true" : refuse("must be true or false")),
  {},
);

function changes<Change extends Timing>(change: z.ZodType<Change>): z.ZodOptional<z.ZodType<Change[]>> {
  const repeatable = across(
    ({ every, for: lasts }: Change) =>
      every !== undefined &&
      !(lasts !== undefined && lasts < every) &&
      'needs a "for" shorter than its "every"',
  );
  return listOrOne(list(change.check(repeatable)).check(atMost(limits.scenarioChanges))).optional();
}

function atMost(limit: number): z.core.CheckFn<unknown[]> {
  return across((items) => items.length > limit && `has more than ${limit} entries`);
}

const segment = mapping({
  weight: value.weight.optional(),
  method: value.text.optional(),
  country: value.country.optional(),
  ...mix,
});

const scenarioSchema = mapping({
  name: value.text.optional(),
  table: tableSchema,
  start: value.instant.optional(),
  duration: period,
  timeout: period.optional(),
  expiry: period.optional(),
  reportsVoided: flag.optional(),
  traffic: mapping({
    rate,
    ...mix,
    segments: list(segment)
      .check(atMost(limits.scenarioSegments))
      .check(
        across((all) => all.every(({ weight }) => weight === 0) && "needs a segment with a weight above 0"),
      )
      .optional(),
    changes: changes(mapping({ ...timing, rate })),
  }),
  channels: keyed(
    value.readId,
    mapping({
      ...behaviour,
      changes: changes(mapping({ ...timing, at: duration.optional(), when: when.optional(), ...behaviour })),
    }).check(
      across(
        ({ success, conversion }) => (success ?? conversion) === undefined && "needs success or conversion",
      ),
    ),
    { example: "{ 101: { success: 95% } }" },
  ),
});

/** When a change holds, in milliseconds from the start. */
export interface Timing {
  at?: number;
  for?: number;
  over?: number;
  every?: number;
}

/** A checked scenario. Durations are milliseconds, chances fractions, and `start` is since 1970. */
export type Scenario = Omit<z.output<typeof scenarioSchema>, "start"> & { start: number; timeout: number };

/** Fails with `invalid_input`, listing every problem. */
export function parseScenario(input: unknown): Scenario {
  const fail = (flaws: PlacedFlaw[]): Error =>
    invalid(
      "invalid_input",
      flaws.slice(0, limits.problems).map(({ path, message }) => ({ field: fieldName(path), message })),
    );
  if (!isMapping(input)) {
    throw fail([
      { path: [], message: "a scenario is a mapping with a table, a duration, traffic and channels" },
    ]);
  }
  const tooLarge = isMapping(input.table) && sizeFlaw(input.table);
  if (tooLarge) throw fail([inTable(tooLarge)]);

  const { data, error } = scenarioSchema.safeParse(input);
  const flaws = [...flawsIn(error?.issues ?? [], [])];
  if (isMapping(input.table)) flaws.push(...[...brokenRelations(input.table)].map(inTable));
  if (data) flaws.push(...mismatches(data));
  if (!data || flaws.length > 0) throw fail(flaws);
  const leavesOrdersUnpaid = Object.values(data.channels)
    .flatMap((channel) => [channel, ...(channel.changes ?? [])])
    .some(({ conversion }) => conversion !== undefined);
  return {
    ...data,
    start: parseInstant(data.start ?? "2027-03-01T00:00", data.table.timezone ?? "UTC"),
    timeout: data.timeout ?? DEFAULT_TIMEOUT_MS,
    expiry: data.expiry ?? (leavesOrdersUnpaid ? DEFAULT_EXPIRY_MS : undefined),
  };
}

function inTable({ path, message }: PlacedFlaw): PlacedFlaw {
  return { path: ["table", ...path], message };
}

function* mismatches({
  table,
  channels,
  traffic,
  duration,
}: z.output<typeof scenarioSchema>): Generator<PlacedFlaw> {
  if (hasMerchants(table))
    yield {
      path: ["table", "channels"],
      message: "a scenario cannot have merchants: list one merchant's channels, without the key `merchant`",
    };
  const ids = new Set(table.channels.map(({ id }) => id));
  for (const id of Object.keys(channels)) {
    if (!ids.has(id)) yield { path: ["channels", id], message: `is not in the table${suggestion(id, ids)}` };
  }
  for (const id of ids) {
    if (!Object.hasOwn(channels, id))
      yield {
        path: ["channels", id],
        message: "is missing: give each channel of the table its success rate",
      };
  }
  const segments = segmentsOf(traffic);
  for (const [id, { changes = [] }] of Object.entries(channels)) {
    for (const [place, { when }] of changes.entries()) {
      if (when && !segments.some((segment) => mayApply(when, segment)))
        yield {
          path: ["channels", id, "changes", place, "when"],
          message: "matches no segment of the traffic",
        };
    }
  }
  if (peakRateOf(traffic) * duration > limits.scenarioPayments) {
    const most = limits.scenarioPayments.toLocaleString("en");
    yield { path: ["traffic", "rate"], message: `makes more than ${most} payments over the duration` };
  }
}
