import * as z from "zod";
import { ALL_MERCHANTS } from "../merchants.js";
import { parseMoney } from "../money.js";
import type { AmountRange } from "../types.js";
import { flaw } from "../wording.js";
import { across, keyed, list, listOrOne, mapping } from "./builders.js";
import * as value from "./values.js";

const amountRange = mapping({ min: value.money.optional(), max: value.money.optional() })
  .meta({ title: "AmountRange" })
  .check(
    across(({ min, max }: AmountRange) => {
      if (max === undefined) return min === undefined && flaw("needs min or max", "missing");
      const high = parseMoney(max);
      if (high.amount === 0) return flaw("a max of 0 matches no payment; leave it out for no limit", "zero");
      if (min === undefined) return false;
      const low = parseMoney(min);
      if (low.currency !== high.currency)
        return flaw("min and max must be in one currency", "mixed_currencies");
      return (
        low.amount > high.amount && flaw(`min (${min}) is above max (${max})`, "min_above_max", { min, max })
      );
    }),
  );

const amountRanges = choices(amountRange).check(
  across((ranges: AmountRange[]) => {
    const currencies = new Set(ranges.map(({ min, max }) => parseMoney(min ?? max!).currency));
    return currencies.size < ranges.length && flaw("has two ranges in one currency", "duplicate_range");
  }),
);

const texts = listOrOne(choices(value.text));

const traits = {
  method: texts.optional(),
  currency: listOrOne(choices(value.currency)).optional(),
  country: listOrOne(choices(value.country)).optional(),
  amount: z.union([amountRanges, amountRange]).meta({ title: "AmountRanges" }).optional(),
  attributes: keyed(String, texts, {
    example: "{ plan: [pro] }",
    additionalProperties: { type: "array", items: { type: "string" } },
  }).optional(),
};

export const matcher = mapping(traits).meta({ title: "Matcher" });

const merchants = listOrOne(choices(value.merchant)).check(
  across(
    (named) =>
      named.includes(ALL_MERCHANTS) && flaw("must name merchants; leave it out to match any", "wrong_shape"),
  ),
);

/** A rule's `when`. */
export const condition = mapping({ merchant: merchants.optional(), ...traits }).meta({ title: "Condition" });

/** An empty list could mean "any" as well as "none". */
function choices<T>(item: z.ZodType<T>): z.ZodArray<z.ZodType<T>> {
  return list(item).check(
    across((items) => items.length === 0 && flaw("is an empty list; leave it out to match any", "missing")),
  );
}
