import type { z } from "zod";
import { limits } from "../../limits.js";
import { knownCountry } from "../country.js";
import { parseDuration } from "../duration.js";
import { parsePercent, tidyFee, tidyPercent } from "../fee.js";
import { tidyHours } from "../hours.js";
import { tidyInstant, tidyTimezone } from "../instant.js";
import { formatMoney, knownCurrency, parseMoney } from "../money.js";
import { plainText } from "../text.js";
import {
  type ChannelStatus,
  capPeriods,
  channelStatuses,
  codeOutcomes,
  ratePeriods,
  strategyNames,
} from "../types.js";
import { quote, refuse, suggestion } from "../wording.js";
import { scalar } from "./builders.js";

const textOrNumber = { type: undefined, anyOf: [{ type: "string" }, { type: "number" }] };

const chineseStatuses = new Map<string, ChannelStatus>([
  ["正常", "active"],
  ["启用", "active"],
  ["维护中", "maintenance"],
  ["维护", "maintenance"],
  ["停用", "disabled"],
  ["禁用", "disabled"],
]);

export function readId(text: string, limit: number = limits.channelIdLength): string {
  if (text.length > limit) refuse(`an id has at most ${limit} characters`, "too_long", { limit });
  if (/[\p{Cc}\p{Cf}\p{Cs}]/u.test(text))
    refuse(`${quote(text)} has an invisible character in it`, "invisible_character", { text });
  // A Chinese keyboard may type 101 as １０１.
  return text.replace(/[０-９Ａ-Ｚａ-ｚ]+/g, plainText);
}

export const id = scalar(readId, { ...textOrNumber, examples: ["101"] });
export const merchant = scalar((typed) => readId(typed, limits.merchantIdLength), { examples: ["m1"] });
export const text = scalar(String, {});
export const name = scalar((typed) => typed.normalize(), {});
export const fee = scalar(tidyFee, { examples: ["0.55%", "2.9% + 0.30 USD"] });
export const hours = scalar(tidyHours, { examples: ["08:00-02:00"] });
export const instant = scalar(tidyInstant, { examples: ["2027-02-01T01:00"] });
export const timezone = scalar(tidyTimezone, { examples: ["Asia/Shanghai"] });
export const money = scalar((typed) => formatMoney(parseMoney(typed)), { examples: ["50000 CNY"] });

export const strategy = choice(strategyNames);
export const otherwise = choice(["any", "refuse"]);
export const capPeriod = choice(capPeriods);
export const ratePeriod = choice(ratePeriods);
export const codeOutcome = choice(codeOutcomes);
export const status = scalar((typed) => chineseStatuses.get(typed) ?? oneOf(typed, channelStatuses), {
  enum: [...channelStatuses],
});

export const weight = scalar(
  (typed) => {
    const [value, { min, max }] = [readNumber(typed), limits.weight];
    // A figure too small for a float reads as 0, which would mean "never".
    if (/^[^e]*[1-9]/i.test(typed) && (value < min || value > max))
      refuse(`must be 0, or from ${min} to ${max.toExponential()}`, "out_of_range", { min, max });
    return value;
  },
  { type: "number", minimum: 0, maximum: limits.weight.max },
);

export const count = scalar(
  (typed) => {
    const value = readNumber(typed);
    return Number.isSafeInteger(value)
      ? value
      : refuse(`${quote(typed)} is not a whole number`, "bad_format", { text: typed, example: "5000" });
  },
  { type: "integer", minimum: 1 },
);

export const percent = scalar(
  (typed) =>
    parsePercent(typed) > 1
      ? refuse(`${quote(typed)} is more than 100%`, "out_of_range", { min: "0%", max: "100%" })
      : tidyPercent(typed),
  { examples: ["5%"] },
);

export const margin = scalar(
  (typed) => (parsePercent(typed) === 0 ? refuse("must be more than 0%", "zero") : tidyPercent(typed)),
  { examples: ["100%"] },
);

export const holdout = scalar(
  (typed) =>
    parsePercent(typed) > 0.5
      ? refuse("must be at most 50%", "out_of_range", { min: "0%", max: "50%" })
      : tidyPercent(typed),
  { examples: ["5%"] },
);

export const currency = scalar(knownCurrency, { examples: ["CNY"] });

export const country = scalar(knownCountry, { examples: ["CN"] });

export const checkInterval = scalar(
  (typed) => {
    const [ms, { min, max }] = [parseDuration(typed), limits.healthCheckEveryMs];
    if (ms < min || ms > max)
      refuse(`must be from ${min}ms to ${max / 3_600_000}h`, "out_of_range", {
        min: `${min}ms`,
        max: `${max / 3_600_000}h`,
      });
    return plainText(typed).replaceAll(" ", "");
  },
  { examples: ["5s"] },
);

/** The message leaves the URL out, since it may hold a password or a token. */
export const url = scalar(
  (typed) => {
    if (/\/\*\*\*(@|$)/.test(typed))
      refuse("is hidden, as the command prints it: write the whole URL", "bad_url");
    return /^https?:\/\/\S+$/i.test(typed) && URL.canParse(typed)
      ? typed
      : refuse("must be an http or https URL", "bad_url");
  },
  { format: "uri" },
  limits.urlLength,
);

function readNumber(typed: string): number {
  const plain = plainText(typed);
  if (!/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(plain))
    refuse(`${quote(typed)} is not a number`, "not_a_number", { text: typed });
  if (Number(plain) < 0) refuse(`${plain} is negative`, "negative", { text: typed });
  return Math.abs(Number(plain));
}

function choice<const Word extends string>(words: readonly Word[]): z.ZodType<Word> {
  return scalar((typed) => oneOf(typed, words), { enum: [...words] });
}

function oneOf<const Word extends string>(typed: string, words: readonly Word[]): Word {
  const plain = plainText(typed).toLowerCase();
  const found = words.find((word) => word === plain);
  if (found) return found;
  // "inactive" is two letters away from "active", but is not a typo of it.
  const candidates = words.filter((word) => !plain.endsWith(word));
  return refuse(
    `${quote(typed)} is not one of ${words.join(", ")}${suggestion(plain, candidates)}`,
    "not_one_of",
    { text: typed, choices: words.join(", ") },
  );
}
