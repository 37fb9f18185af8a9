import { hasCode, PaydrawError } from "../../errors.js";
import { createRouter, loadTable } from "../../index.js";
import type { Router, RouterOptions } from "../../router/types.js";
import { CommandError, EmptyPool } from "./failure.js";
import type { EncodingFlags } from "./options.js";
import { warn } from "./output/print.js";
import { existingStoreAt, type StoreFlags, storePlace } from "./store-flags.js";

type Work<T> = (router: Router) => T | Promise<T>;

/** Opens a router that runs no health checks, runs `work` on it, and closes it. */
export async function withRouter<T>(options: RouterOptions, work: Work<T>): Promise<T> {
  const router = await createRouter({ ...options, healthCheck: false }).catch((error: unknown) => {
    const isEmpty = options.table === undefined && hasCode(error, "invalid_table") && !error.problems;
    throw isEmpty ? new EmptyPool(`the store has no table for the pool "${options.pool}"`) : error;
  });
  router.on("warning", ({ message }) => warn(message));
  try {
    // A degraded router answers from its seed, which is not the live table.
    if (router.status().degraded) throw new PaydrawError("store_unavailable", "the store does not answer");
    return await work(router);
  } finally {
    await router.close();
  }
}

export async function withLiveRouter<T>(flags: StoreFlags, work: Work<T>): Promise<T> {
  const store = await existingStoreAt(storePlace(flags, { create: false }));
  return withRouter({ store, pool: flags.pool }, work);
}

/** For a command that reads a file if given one, and else the live table. */
export async function withFileOrLiveRouter<T>(
  file: string | undefined,
  flags: StoreFlags & EncodingFlags,
  work: Work<T>,
): Promise<T> {
  if (file === undefined) return withLiveRouter(flags, work);
  if ((flags.redis ?? flags.sql ?? flags.data) !== undefined) {
    throw new CommandError("usage", "give a file or a store, not both");
  }
  return withRouter({ table: await loadTable(file, { encoding: flags.encoding }) }, work);
}
