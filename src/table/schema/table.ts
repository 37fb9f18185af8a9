import type * as z from "zod";
import type { TableInput } from "../input.js";
import type { Table } from "../types.js";
import { flaw } from "../wording.js";
import { across, keyed, list, listOrOne, mapping } from "./builders.js";
import { channelSchema } from "./channel.js";
import { condition } from "./matcher.js";
import * as value from "./values.js";

const tier = keyed(value.readId, value.weight, {
  example: "{ 101: 3, 102: 1 }",
  additionalProperties: { type: "number", minimum: 0 },
}).check(across((weights) => Object.keys(weights).length === 0 && flaw("names no channel", "no_channels")));

const rule = mapping({
  name: value.text.optional(),
  when: condition.optional(),
  use: listOrOne(
    list(tier).check(across((tiers) => tiers.length === 0 && flaw("needs at least one tier", "no_channels"))),
  ),
}).meta({ title: "Rule" });

/** This checks each value by itself. `parseTable` also checks how they fit together. */
export const tableSchema = mapping({
  strategy: value.strategy.optional(),
  timezone: value.timezone.optional(),
  fallback: value.id.optional(),
  margin: value.margin.optional(),
  otherwise: value.otherwise.optional(),
  holdout: value.holdout.optional(),
  channels: list(channelSchema).check(
    across((all) => all.length === 0 && flaw("the table has no channels", "no_channels")),
  ),
  rules: list(rule).optional(),
}).meta({ title: "Table" }) satisfies z.ZodType<Table> as z.ZodType<Table, TableInput>;
