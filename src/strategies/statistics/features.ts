import { hash } from "node:crypto";
import { limits } from "../../limits.js";
import { Trie } from "../../payments/counter-cache.js";
import type { PaymentTraits } from "../../payments/types.js";
import { formatMoney, isCurrency } from "../../table/money.js";

// A feature is one fact about a payment: its method, currency, country, band of amount, or an attribute's
// value. Its id is a hash of its name followed by a hash of its value, and a list of them is one string.

const NAME_LENGTH = 2;
const ID_LENGTH = 6;
/** The id of a band of amount is this mark, its currency and its number. */
const AMOUNT = "$";
const BAND_DIGITS = 2;
/** Where bands of amount begin in each power of ten. Limits on amounts are mostly set at such round figures. */
const BAND_STARTS = [1, 2, 3, 5];

/** How often an attribute's value must have come to be learned from, and to be named. */
const LEARNED = { times: 3, share: 1 / 1_000 };
const NAMED = { times: 20, share: 1 / 200 };
const PAYMENTS_COUNTED = 100_000;

interface Traits {
  ids: string[];
  joined: string;
}

type Value = string | number | boolean;

const splitFeatures = new Map<string, string[]>();

export function idsIn(features: string): string[] {
  let ids = splitFeatures.get(features);
  if (!ids) {
    ids = [];
    for (let at = 0; at < features.length; at += ID_LENGTH) ids.push(features.slice(at, at + ID_LENGTH));
    if (splitFeatures.size >= limits.featureValues) splitFeatures.clear();
    splitFeatures.set(features, ids);
  }
  return ids;
}

/** The part of an id that all values of one attribute share. */
export const nameIn = (id: string): string => id.slice(0, NAME_LENGTH);

export const isAmount = (id: string): boolean => id.startsWith(AMOUNT);

export const bandIn = (id: string): number => Number(id.slice(-BAND_DIGITS));

/** Another band of amount in the same currency. */
export const withBand = (id: string, band: number): string => id.slice(0, -BAND_DIGITS) + bandDigits(band);

const bandDigits = (band: number): string => String(band).padStart(BAND_DIGITS, "0");

const digest = (text: string, length: number): string => hash("sha256", text, "base64url").slice(0, length);

interface Entry {
  kind: "trait" | "amount" | "attribute";
  /** For an amount, its currency; and then the value is the number of its band. */
  name: string;
  value: Value;
  count: number;
  id: string | undefined;
}

/** Turns payments into features. It counts values in this process only, and forgets the rare ones. */
export class Features {
  readonly #entries: Record<Entry["kind"], Map<string, Map<Value, Entry>>> = {
    trait: new Map(),
    amount: new Map(),
    attribute: new Map(),
  };
  readonly #byId = new Map<string, Entry>();
  /** By method, country, currency and band of amount. */
  readonly #traits = new Trie<Traits>();
  #traitsMade = 0;
  #size = 0;
  #payments = 0;

  /** Counts a new payment's attributes. */
  count({ attributes }: PaymentTraits): void {
    if (!attributes) return;
    for (const name in attributes) this.#entry("attribute", name, attributes[name]!).count++;
    if (++this.#payments > PAYMENTS_COUNTED) this.#forget();
  }

  of(payment: PaymentTraits): string[] {
    const { ids } = this.ofTraits(payment);
    return payment.attributes ? ids.concat(this.ofAttributes(payment)) : ids;
  }

  /** The features of those of its attributes that are common enough to learn from. */
  ofAttributes({ attributes }: PaymentTraits): string[] {
    const ids: string[] = [];
    for (const name in attributes) {
      const entry = this.#entries.attribute.get(name)?.get(attributes[name]!);
      if (entry && this.#isCommon(entry, LEARNED)) ids.push(this.#idOf(entry));
      if (ids.length === limits.learnedAttributes) break;
    }
    return ids;
  }

  /** The features that follow from a stored attempt, so that every router finds the same. */
  ofTraits({ method, currency, country, amount }: PaymentTraits): Traits {
    const band = amount && currency !== undefined ? bandOf(amount) : -1;
    const known = this.#traits.at(method).at(country).at(currency).at(band);
    if (known.value) return known.value;

    const ids: string[] = [];
    if (method !== undefined) ids.push(this.#idOf(this.#entry("trait", "method", method)));
    if (country !== undefined) ids.push(this.#idOf(this.#entry("trait", "country", country)));
    if (currency !== undefined) ids.push(this.#idOf(this.#entry("trait", "currency", currency)));
    if (band >= 0) ids.push(this.#idOf(this.#entry("amount", currency!, band)));
    if (++this.#traitsMade % limits.featureValues === 0) this.#traits.clear();
    known.value = { ids, joined: ids.join("") };
    return known.value;
  }

  /** In words, such as "bank icbc". Undefined for a rare value, which might identify a customer. */
  labelOf(id: string): string | undefined {
    const entry = this.#byId.get(id);
    if (!entry || (entry.kind === "attribute" && !this.#isCommon(entry, NAMED))) return undefined;
    const { kind, name, value } = entry;
    if (kind !== "amount") return `${name} ${value}`;
    const money = (amount: number): string =>
      isCurrency(name) ? formatMoney({ amount, currency: name }) : `${amount} ${name}`;
    return `amount ${money(bandStart(Number(value)))} to ${money(bandStart(Number(value) + 1))}`;
  }

  #isCommon({ count }: Entry, { times, share }: typeof LEARNED): boolean {
    return count >= times && count >= share * this.#payments;
  }

  #idOf(entry: Entry): string {
    if (entry.id === undefined) {
      const { kind, name, value } = entry;
      entry.id =
        kind === "amount"
          ? AMOUNT + digest(name, ID_LENGTH - AMOUNT.length - BAND_DIGITS) + bandDigits(Number(value))
          : digest(`${kind} ${name}`, NAME_LENGTH) + digest(`${name} ${value}`, ID_LENGTH - NAME_LENGTH);
      this.#byId.set(entry.id, entry);
    }
    return entry.id;
  }

  #entry(kind: Entry["kind"], name: string, value: Value): Entry {
    const names = this.#entries[kind];
    const known = names.get(name)?.get(value);
    if (known) return known;
    while (this.#size >= limits.featureValues) this.#forget();
    const entry: Entry = { kind, name, value, count: 0, id: undefined };
    names.set(name, (names.get(name) ?? new Map()).set(value, entry));
    this.#size++;
    return entry;
  }

  /** Halves every count, and drops the values that are left with less than one. */
  #forget(): void {
    this.#payments /= 2;
    this.#traits.clear();
    for (const names of Object.values(this.#entries)) {
      for (const [name, values] of names) {
        for (const entry of values.values()) {
          entry.count /= 2;
          if (entry.count >= 1) continue;
          values.delete(entry.value);
          if (entry.id !== undefined) this.#byId.delete(entry.id);
          this.#size--;
        }
        if (values.size === 0) names.delete(name);
      }
    }
  }
}

function bandStart(band: number): number {
  return BAND_STARTS[band % BAND_STARTS.length]! * 10 ** Math.floor(band / BAND_STARTS.length);
}

const BAND_ENDS = Array.from({ length: 16 * BAND_STARTS.length }, (_, band) => bandStart(band + 1));

function bandOf(amount: number): number {
  let band = 0;
  while (amount >= BAND_ENDS[band]!) band++;
  return band;
}
