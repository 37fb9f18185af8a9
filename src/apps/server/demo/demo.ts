import { z } from "zod";
import { checked, PaydrawError } from "../../../errors.js";
import { createRouter } from "../../../index.js";
import type { Router } from "../../../router/types.js";
import { memoryStore } from "../../../stores/memory/store.js";
import type { Store } from "../../../stores/store.js";
import type { Endpoint } from "../api/endpoint.js";
import { addPastTotals, addTroubledPayments } from "./past.js";
import { demoTable } from "./table.js";
import { Traffic, type Troubles } from "./traffic.js";

interface Demo {
  router: Router;
  store: Store;
  endpoints: Endpoint[];
  close(): Promise<void>;
}

/** Short, so that a demo left running stays small. */
const KEEP_MS = 30 * 60_000;

const troubleBody = z.strictObject({ broken: z.boolean().optional(), blocked: z.boolean().optional() });
const troublesResponse = z.object({ broken: z.array(z.string()), blocked: z.array(z.string()) });

/** A router in memory, under simulated payments, whose channels a visitor can break or block. */
export async function startDemo(): Promise<Demo> {
  const troubles: Troubles = { broken: new Set(), blocked: new Set() };
  const store = memoryStore();
  const options = { store, table: demoTable, pool: "demo", retention: { settledMs: KEEP_MS } };
  await addPastTotals(store, options.pool);
  await addTroubledPayments(options);
  const router = await createRouter({ ...options, healthCheck: ({ id }) => !troubles.broken.has(id) });
  const traffic = new Traffic(router, troubles);
  return {
    router,
    store,
    endpoints: demoEndpoints(router, troubles),
    close(): Promise<void> {
      traffic.stop();
      return router.close();
    },
  };
}

function demoEndpoints(router: Router, troubles: Troubles): Endpoint[] {
  const listed = (): object => ({ broken: [...troubles.broken], blocked: [...troubles.blocked] });
  return [
    {
      name: "demo",
      summary: "List the simulated channels that are broken or blocked",
      method: "GET",
      path: "/v1/demo",
      role: "read",
      response: troublesResponse,
      handle: listed,
    },
    {
      name: "breakChannel",
      summary: "Break or silently block a simulated channel, or mend it",
      method: "PUT",
      path: "/v1/demo/channels/{id}",
      role: "admin",
      body: troubleBody,
      response: troublesResponse,
      errors: ["unknown_channel"],
      handle({ id, body }): object {
        const wanted = checked(troubleBody, body);
        if (!router.table().channels.some((channel) => channel.id === id)) {
          throw new PaydrawError("unknown_channel", `there is no channel ${JSON.stringify(id)}`);
        }
        for (const trouble of ["broken", "blocked"] as const) {
          if (wanted[trouble] === true) troubles[trouble].add(id);
          if (wanted[trouble] === false) troubles[trouble].delete(id);
        }
        return listed();
      },
    },
  ];
}
