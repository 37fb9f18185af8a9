/** UTF-8 cannot carry half of a surrogate pair, so two ids that differ only in one would become the same key. */
const UNSENDABLE = /[\p{Surrogate}\uFFFD]/gu;
const MAY_BE_UNSENDABLE = /[\uD800-\uDFFF\uFFFD]/;

const hex = (character: string): string => character.charCodeAt(0).toString(16);

/** Any text in a form that survives the trip to Redis. Nearly all text is left as it is. */
export function toRedis(text: string): string {
  return MAY_BE_UNSENDABLE.test(text) ? text.replace(UNSENDABLE, (half) => `\uFFFD${hex(half)}`) : text;
}

export function fromRedis(text: string): string {
  if (!text.includes("\uFFFD")) return text;
  return text.replace(/\uFFFD([\da-f]{4})/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));
}

/** The keys of one pool. They share a hash tag, so a Cluster keeps them together. */
export class PoolKeys {
  readonly #prefix: string;
  /** A hash of the open payments' records, by id. */
  readonly open: string;
  /** A sorted set of the open payments' ids, by `dueAt`. */
  readonly due: string;
  /** Gets a new value with every change, which shows whether a replica has caught up. */
  readonly revision: string;
  /** The pub/sub channel of announced changes. */
  readonly changes: string;

  constructor(pool: string) {
    // A brace in the name would end the tag, and an empty tag is none.
    const tag = toRedis(pool).replace(/[%{}]/g, (character) => `%${hex(character)}`) || "%";
    this.#prefix = `paydraw:{${tag}}:`;
    this.open = `${this.#prefix}open`;
    this.due = `${this.#prefix}due`;
    this.revision = `${this.#prefix}revision`;
    this.changes = `${this.#prefix}changes`;
  }

  document(name: string): string {
    return `${this.#prefix}doc:${toRedis(name)}`;
  }

  book(name: string): string {
    return `${this.#prefix}book:${toRedis(name)}`;
  }

  /** A list of the kept entries, and the newest entry's number. */
  log(name: string): [entries: string, last: string] {
    return [`${this.#prefix}log:${toRedis(name)}`, `${this.#prefix}last:${toRedis(name)}`];
  }

  /** The record of a settled payment. `id` has been through `toRedis`. */
  settled(id: string): string {
    return `${this.#prefix}p:${id}`;
  }
}
