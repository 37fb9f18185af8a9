import { SEQUENCES } from "../store.js";
import { toStored } from "../well-formed.js";

export const INDEXES = ["open", "finished", "attention", "due", "followUp", "keepUntil"] as const;
export type Index = (typeof INDEXES)[number];

/** The journal stores this number for an index, so the order of `INDEXES` can never change. */
export function indexNumber(index: Index): number {
  return INDEXES.indexOf(index) + 1;
}

/** The keys of one pool. They share a hash tag, so a Cluster keeps them together. "v2" is the stored format. */
export class PoolKeys {
  readonly #prefix: string;
  /** A hash of the payments' records and the documents. It is one key, so Redis cannot evict a record and leave the epoch. */
  readonly data: string;
  /** A sorted set of the fields of all documents, groups and logs, by when each expires. */
  readonly expiry: string;
  /** The group of the routers' write sequences. */
  readonly sequences: string;
  /** A string of the edits that have yet to be made to the indexes. */
  readonly journal: string;
  /** The KEYS of a script that reads indexes: the journal, every index, then `data`. */
  readonly indexes: string[];
  /** The pub/sub channel of announced changes. */
  readonly changes: string;

  constructor(pool: string) {
    this.#prefix = `paydraw:v2:${hashTagOf(pool)}:`;
    this.data = `${this.#prefix}data`;
    this.expiry = `${this.#prefix}expiry`;
    this.sequences = this.group(groupField(SEQUENCES));
    this.journal = `${this.#prefix}index:journal`;
    this.indexes = [this.journal, ...INDEXES.map((index) => `${this.#prefix}index:${index}`), this.data];
    this.changes = `${this.#prefix}changes`;
  }

  /** The key of a group, from its `groupField`. */
  group(field: string): string {
    return this.#prefix + field;
  }

  /** A list of the kept entries, and the newest entry's number. */
  log(name: string): [entries: string, last: string] {
    return [this.#prefix + logField(name), `${this.#prefix}last:${toStored(name)}`];
  }
}

export function hashTagOf(pool: string): string {
  // A brace in the name would end the tag, and an empty tag is none.
  return `{${toStored(pool).replace(/[%{}]/g, encodeURIComponent) || "%"}}`;
}

/** The field of `data` that holds a document. */
export function documentField(name: string): string {
  return `doc:${toStored(name)}`;
}

/** The field of `data` that says until when a group is kept. */
export function groupField(name: string): string {
  return `group:${toStored(name)}`;
}

export function logField(name: string): string {
  return `log:${toStored(name)}`;
}
