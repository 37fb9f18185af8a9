import { type Logger, pino } from "pino";
import type { Router } from "../../router/types.js";

/** One line of JSON for each entry, on stdout. */
export function jsonLog(): Logger {
  return pino(
    { timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) } },
    process.stdout,
  );
}

export function logEvents(router: Router, log: Logger): void {
  router
    .on("change", (event) => log.info(event, "table changed"))
    .on("ejected", (event) => log.warn(event, "channel ejected"))
    .on("recovered", (event) => log.info(event, "channel recovered"))
    .on("capped", (event) => log.warn(event, "channel capped"))
    .on("capExceeded", (event) => log.warn(event, "cap exceeded"))
    .on("doublePayment", (event) => log.error(event, "double payment"))
    .on("wrongAmount", (event) => log.error(event, "wrong amount paid"))
    .on("abandoned", (event) => log.info(event, "open payment given up"))
    .on("settledByHand", (event) => log.info(event, "attempt settled by hand"))
    .on("storeReset", (event) => log.error(event, "store lost its data"))
    .on("degraded", (event) =>
      event.degraded ? log.error(event, "store lost") : log.info(event, "store back"),
    )
    .on("warning", ({ code, message }) => log.warn({ code }, message));
}
