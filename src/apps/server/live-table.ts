import type { Router } from "../../router/types.js";
import type { Table } from "../../table/types.js";
import { tableWithoutUrls } from "./hidden-urls.js";

/** The router's table, kept until it changes, since copying or serialising a large one holds up routing. */
export class LiveTable {
  version: number;
  readonly #router: Router;
  #table: Table | undefined;
  /** By whether it has the URLs. */
  readonly #json = new Map<boolean, Buffer>();

  constructor(router: Router) {
    this.#router = router;
    this.version = router.status().version;
    // This comes first, since a host app's listener may throw.
    router.prependListener("change", this.#changed);
  }

  get table(): Readonly<Table> {
    this.#table ??= this.#router.table();
    return this.#table;
  }

  json(withUrls: boolean): Buffer {
    if (!this.#json.has(withUrls))
      this.#json.set(
        withUrls,
        Buffer.from(JSON.stringify(withUrls ? this.table : tableWithoutUrls(this.table))),
      );
    return this.#json.get(withUrls)!;
  }

  stop(): void {
    this.#router.off("change", this.#changed);
  }

  readonly #changed = ({ version }: { version: number }): void => {
    this.version = version;
    this.#table = undefined;
    this.#json.clear();
  };
}
