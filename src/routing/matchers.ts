import type { PaymentTraits } from "../payments/types.js";
import { parseMoney } from "../table/money.js";
import type { AmountRange, Matcher } from "../table/types.js";

/** A bit for each matcher. */
export type Bits = number[];

interface Range {
  currency: string;
  min: number;
  max: number;
}

export function hasBit(bits: Bits, place: number): boolean {
  return (bits[place >> 5]! & (1 << place)) !== 0;
}

/** The first bit that both have set, or -1. */
export function firstCommonBit(bits: Bits, others: Bits): number {
  for (let word = 0; word < bits.length; word++) {
    const found = bits[word]! & others[word]!;
    if (found !== 0) return word * 32 + 31 - Math.clz32(found & -found);
  }
  return -1;
}

export function bitsOf(flags: boolean[]): Bits {
  const bits = Array.from({ length: Math.ceil(flags.length / 32) }, () => 0);
  for (const [place, isSet] of flags.entries()) if (isSet) setBit(bits, place);
  return bits;
}

/**
 * A bitmap index, which tests a payment against many matchers at once. For each value of a field, it keeps the set
 * of matchers that allow it, so a payment costs one look-up a field however many matchers there are.
 */
export class Matchers {
  readonly #method: ValueField;
  readonly #currency: ValueField;
  readonly #country: ValueField;
  readonly #amount: AmountField;
  readonly #attributes: { name: string; field: ValueField }[];

  /** An undefined matcher matches every payment. */
  constructor(matchers: (Matcher | undefined)[]) {
    this.#method = new ValueField(matchers.map((matcher) => matcher?.method));
    this.#currency = new ValueField(matchers.map((matcher) => matcher?.currency));
    this.#country = new ValueField(matchers.map((matcher) => matcher?.country));
    this.#amount = new AmountField(
      matchers.map((matcher) => matcher?.amount && [matcher.amount].flat().map(toRange)),
    );
    const attributes = matchers.map((matcher) => new Map(Object.entries(matcher?.attributes ?? {})));
    this.#attributes = [...new Set(attributes.flatMap((named) => [...named.keys()]))].map((name) => ({
      name,
      field: new ValueField(attributes.map((named) => named.get(name))),
    }));
  }

  /** The matchers that the payment matches. */
  match(payment: PaymentTraits): Bits {
    const method = this.#method.allowing(payment.method);
    const currency = this.#currency.allowing(payment.currency);
    const country = this.#country.allowing(payment.country);
    const amount = this.#amount.allowing(payment);
    const matched = method.map((bits, word) => bits & currency[word]! & country[word]! & amount[word]!);
    for (const { name, field } of this.#attributes) {
      const allowed = field.allowing(attribute(payment, name));
      for (let word = 0; word < matched.length; word++) matched[word]! &= allowed[word]!;
    }
    return matched;
  }

  /** The first field on which the payment fails one matcher. */
  mismatch(place: number, payment: PaymentTraits): string | undefined {
    const fields: [string, Bits][] = [
      ["method", this.#method.allowing(payment.method)],
      ["currency", this.#currency.allowing(payment.currency)],
      ["country", this.#country.allowing(payment.country)],
      ["amount", this.#amount.allowing(payment)],
      ...this.#attributes.map(({ name, field }): [string, Bits] => [
        name,
        field.allowing(attribute(payment, name)),
      ]),
    ];
    return fields.find(([, allowed]) => !hasBit(allowed, place))?.[0];
  }

  /** Whether some matcher looks at this attribute. */
  names(attribute: string): boolean {
    return this.#attributes.some(({ name }) => name === attribute);
  }
}

class ValueField {
  readonly #wildcards: Bits;
  readonly #byValue = new Map<string, Bits>();

  constructor(allowed: (string[] | undefined)[]) {
    this.#wildcards = wildcardsOf(allowed);
    for (const [place, values] of allowed.entries()) {
      for (const value of values ?? []) {
        const bits = this.#byValue.get(value) ?? this.#wildcards.slice();
        this.#byValue.set(value, bits);
        setBit(bits, place);
      }
    }
  }

  allowing(value: string | undefined): Bits {
    return value === undefined || this.#byValue.size === 0
      ? this.#wildcards
      : (this.#byValue.get(value) ?? this.#wildcards);
  }
}

/** Cuts each currency's amounts into bands, within which every matcher answers alike. */
class AmountField {
  readonly #wildcards: Bits;
  readonly #byCurrency = new Map<string, { starts: Float64Array; bands: Bits[] }>();

  constructor(allowed: (Range[] | undefined)[]) {
    this.#wildcards = wildcardsOf(allowed);
    const ranges = allowed.flatMap((list, place) => (list ?? []).map((range) => ({ ...range, place })));
    for (const currency of new Set(ranges.map((range) => range.currency))) {
      const own = ranges.filter((range) => range.currency === currency);
      const starts = Float64Array.from(new Set([0, ...own.flatMap(({ min, max }) => [min, max + 1])])).sort();
      const bands = Array.from(starts, () => this.#wildcards.slice());
      for (const { min, max, place } of own) {
        for (let band = bandOf(starts, min); band < starts.length && starts[band]! <= max; band++) {
          setBit(bands[band]!, place);
        }
      }
      this.#byCurrency.set(currency, { starts, bands });
    }
  }

  allowing({ amount, currency }: PaymentTraits): Bits {
    const own =
      amount === undefined || this.#byCurrency.size === 0 ? undefined : this.#byCurrency.get(currency!);
    return own ? own.bands[bandOf(own.starts, amount!)]! : this.#wildcards;
  }
}

function bandOf(starts: Float64Array, amount: number): number {
  let band = 0;
  for (let length = starts.length; length > 1; ) {
    const half = length >> 1;
    // Arithmetic, since a branch on a payment's amount is mispredicted half the time.
    band += half * +(starts[band + half]! <= amount);
    length -= half;
  }
  return band;
}

function toRange({ min, max }: AmountRange): Range {
  return {
    currency: parseMoney((min ?? max)!).currency,
    min: min === undefined ? 0 : parseMoney(min).amount,
    max: max === undefined ? Number.POSITIVE_INFINITY : parseMoney(max).amount,
  };
}

function attribute({ attributes }: PaymentTraits, name: string): string | undefined {
  const value = attributes?.[name];
  return typeof value === "string" || value === undefined ? value : String(value);
}

/** The matchers that do not name a field, and so allow any value of it, or none. */
function wildcardsOf(allowed: (unknown[] | undefined)[]): Bits {
  return bitsOf(allowed.map((values) => values === undefined));
}

function setBit(bits: Bits, place: number): void {
  bits[place >> 5]! |= 1 << place;
}
