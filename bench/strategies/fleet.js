import { retentionFor } from "../../dist/apps/simulate/play.js";
import { seeded } from "../../dist/apps/simulate/seeded.js";
import { createRouter } from "../../dist/index.js";
import { memoryStore } from "../../dist/stores/memory/store.js";

/** Adaptive routers on one store, behind a balancer that sends each call, reports too, to any. */
export function fleetOf(size) {
  return async (scenario, clock, seed) => {
    const options = {
      table: { ...scenario.table, strategy: "adaptive" },
      store: memoryStore(),
      clock,
      secret: `the benchmark's seed ${seed}`,
      retention: retentionFor(scenario),
    };
    const routers = [];
    while (routers.length < size) routers.push(await createRouter(options));
    // A scenario may leave its unpaid orders open on purpose, so the advice to void them is of no use here.
    for (const router of routers)
      router.on("warning", ({ message }) => message.includes("`voided`") || process.emitWarning(message));
    const random = seeded(-seed);
    const any = () => routers[Math.floor(random() * size)];
    return {
      route: (payment) => any().route(payment),
      report: (report) => any().report(report),
      close: () => Promise.all(routers.map((router) => router.close())),
    };
  };
}
