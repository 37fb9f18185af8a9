import type { EventEmitter } from "node:events";
import type { TableVersion } from "./table-version.js";

/** How the table, health and the strategy tell routing that they have changed, so that its snapshot is rebuilt. */
export type Feedback = EventEmitter<{
  table: [TableVersion];
  /** A channel was ejected, probed or restored. */
  health: [];
  /** The strategy's weights have changed, or a cap has filled or has room again. */
  weights: [];
}>;
