import envPaths from "env-paths";
import * as z from "zod";
import { DAY_MS } from "../clock.js";
import { checked } from "../errors.js";
import { limits } from "../limits.js";
import type { Retention } from "../payments/tracking/repository.js";
import { memoryStore } from "../stores/memory/store.js";
import { DEFAULT_SETTLED_MS } from "../stores/store.js";
import { parseTable } from "../table/schema.js";
import type { Table } from "../table/types.js";
import type { RouterOptions } from "./types.js";

export interface Settings
  extends Required<Pick<RouterOptions, "store" | "pool" | "stateDir" | "maxChannels">>,
    Pick<RouterOptions, "clock" | "snapshotFile" | "secret" | "healthCheck"> {
  table: Table | undefined;
  retention: Retention;
}

const optionsSchema = z.strictObject({
  table: z.unknown().optional(),
  store: z.looseObject({ open: z.function() }, "must be a store, such as redisStore(url)").optional(),
  pool: z.string().min(1).max(limits.poolNameLength).optional(),
  clock: z.looseObject({ now: z.function(), after: z.function() }).optional(),
  snapshotFile: z.string().min(1).optional(),
  stateDir: z.string().min(1).optional(),
  secret: z.string().min(1).optional(),
  healthCheck: z.union([z.literal(false), z.function()], "must be a function, or false").optional(),
  maxChannels: z.int().min(1).max(limits.attemptsPerPayment).optional(),
  retention: z
    .strictObject({ settledMs: z.int().min(1), openMs: z.int().min(1) })
    .partial()
    .optional(),
});

export function settingsOf(options: RouterOptions): Settings {
  checked(optionsSchema, options);
  const { store = memoryStore(), pool = "default", maxChannels = 3 } = options;
  const { settledMs = store.settledMs ?? DEFAULT_SETTLED_MS, openMs = 16 * DAY_MS } = options.retention ?? {};
  return {
    ...options,
    table: options.table === undefined ? undefined : parseTable(options.table),
    secret: options.secret ?? (process.env.PAYDRAW_SECRET || undefined),
    store,
    pool,
    // What env-paths calls `log` is the state folder: ~/.local/state/paydraw on Linux.
    stateDir: options.stateDir ?? envPaths("paydraw", { suffix: "" }).log,
    maxChannels,
    retention: { settledMs, openMs },
  };
}
