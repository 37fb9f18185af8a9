import type { Router } from "../../../router/types.js";
import { tableWithoutUrls } from "./hidden-urls.js";

interface Written {
  version: number;
  json: Buffer;
}

/** By router, and then by whether it has the URLs. */
const caches = new WeakMap<Router, Map<boolean, Written>>();

/** The live table as JSON. It is cached until the table changes, since serialising a large one holds up routing. */
export function liveTable(router: Router, withUrls: boolean): Written {
  if (!caches.has(router)) {
    caches.set(router, new Map());
    router.prependOnceListener("change", () => caches.delete(router));
  }
  const written = caches.get(router)!;
  if (!written.has(withUrls)) {
    const table = router.table();
    const json = Buffer.from(JSON.stringify(withUrls ? table : tableWithoutUrls(table)));
    written.set(withUrls, { version: router.status().version, json });
  }
  return written.get(withUrls)!;
}
