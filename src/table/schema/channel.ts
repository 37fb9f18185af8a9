import * as z from "zod";
import { limits } from "../../limits.js";
import { parsePercent } from "../fee.js";
import type { ChannelPatch } from "../input.js";
import { hasOffset, parseInstant } from "../instant.js";
import { ALL_MERCHANTS } from "../merchants.js";
import { parseMoney } from "../money.js";
import { type Cap, codeOutcomes } from "../types.js";
import { flaw, quote } from "../wording.js";
import { across, keyed, list, listOrOne, mapping } from "./builders.js";
import { matcher } from "./matcher.js";
import * as value from "./values.js";

const maintenanceWindow = mapping({ from: value.instant, to: value.instant }).check(
  across(({ from, to }) => {
    if (hasOffset(from) !== hasOffset(to))
      return flaw("give an offset on both from and to, or on neither", "one_offset");
    return (
      parseInstant(withOffset(from), undefined) >= parseInstant(withOffset(to), undefined) &&
      flaw("must end after it starts", "ends_too_soon")
    );
  }),
);

const cap = mapping({
  per: value.capPeriod,
  amount: value.money.optional(),
  count: value.count.optional(),
}).check(
  across(({ amount, count }) => {
    if (amount === undefined && count === undefined) return flaw("needs an amount or a count", "missing");
    // Some payment gateways read a cap of 0 as no cap, so it is ambiguous.
    const zero = count === 0 || (amount !== undefined && parseMoney(amount).amount === 0);
    return zero && flaw("a cap of 0 is unclear: leave it out for no cap, or disable the channel", "zero");
  }),
);

const caps = listOrOne(list(cap))
  .check((payload) => {
    payload.value = payload.value.flatMap(oneLimitEach);
  })
  .check(
    across((all) => {
      const kinds = new Set(all.map(({ per, amount }) => `${per} ${amount && parseMoney(amount).currency}`));
      return (
        kinds.size < all.length && flaw("has two caps on the same thing for the same period", "duplicate_cap")
      );
    }),
  );

const rateLimit = mapping({ per: value.ratePeriod, count: value.count }).check(
  across(
    ({ count }) =>
      count === 0 &&
      flaw("a limit of 0 is unclear: leave it out for no limit, or disable the channel", "zero"),
  ),
);

const rebates = listOrOne(list(mapping({ from: value.money, rate: value.percent }))).check(
  across((tiers) => {
    const starts = tiers.map(({ from }) => parseMoney(from));
    if (starts.some(({ currency }) => currency !== starts[0]!.currency))
      return flaw("must all be in one currency", "mixed_currencies");
    const unordered = starts.some(({ amount }, tier) => tier > 0 && amount <= starts[tier - 1]!.amount);
    return (
      unordered && flaw("each tier must start at a higher volume than the one before", "tiers_out_of_order")
    );
  }),
);

const share = mapping({ min: value.percent.optional(), max: value.percent.optional() }).check(
  across(
    ({ min, max }) =>
      min &&
      max &&
      parsePercent(min) > parsePercent(max) &&
      flaw(`min (${min}) is above max (${max})`, "min_above_max", { min, max }),
  ),
);

const merchants = listOrOne(list(value.merchant)).check(
  across((named) => {
    if (named.length === 0) return flaw('is an empty list; write "*" for all merchants', "missing");
    if (named.length > 1 && named.includes(ALL_MERCHANTS))
      return flaw('"*" is all merchants, so it must stand alone', "wrong_shape");
    const seen = new Set<string>();
    const twice = named.find((merchant) => seen.size === seen.add(merchant).size);
    return twice && flaw(`has ${quote(twice)} twice`, "duplicate", { text: twice });
  }),
);

const json = z.json();
const metaValue = z
  .unknown()
  .check(across((given) => !json.safeParse(given).success && flaw("must be plain JSON", "wrong_shape")));

const meta = keyed(String, metaValue, { example: '{ mchid: "1900000109" }', additionalProperties: {} }).check(
  across(
    (fields) =>
      JSON.stringify(fields).length > limits.metaLength &&
      flaw(`is longer than ${limits.metaLength} characters as JSON`, "too_long", {
        limit: limits.metaLength,
      }),
  ),
);

const optionalKeys = {
  name: value.name,
  merchant: merchants,
  meta,
  weight: value.weight,
  fee: value.fee,
  status: value.status,
  provider: value.text,
  accepts: matcher,
  hours: value.hours,
  maintenance: listOrOne(list(maintenanceWindow)),
  caps,
  rateLimit,
  rebates,
  share,
  healthCheck: mapping({ url: value.url, every: value.checkInterval.optional() }),
  codes: keyed(String, value.codeOutcome, {
    example: "{ RULE_LIMIT: failed }",
    additionalProperties: { type: "string", enum: [...codeOutcomes] },
  }),
};

export const channelSchema = mapping({ id: value.id, ...mapping(optionalKeys).partial().shape }).meta({
  title: "Channel",
});

export const channelPatchSchema = mapping({
  id: value.id.optional(),
  ...Object.fromEntries(Object.entries(optionalKeys).map(([key, schema]) => [key, schema.nullish()])),
}) as z.ZodType<ChannelPatch>;

function oneLimitEach({ per, amount, count }: Cap): Cap[] {
  return [
    ...(amount === undefined ? [] : [{ per, amount }]),
    ...(count === undefined ? [] : [{ per, count }]),
  ];
}

/** Two local times are in the same order in any time zone, so UTC will do for comparing them. */
function withOffset(instant: string): string {
  return hasOffset(instant) ? instant : `${instant}Z`;
}
