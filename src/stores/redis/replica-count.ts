import type { Connection } from "./connection.js";
import { checkFailover, type Verdict } from "./failover-check.js";
import { infoField, serverInfo } from "./scripts/server-info.js";

/** How long the primary must stay confirmed without a replica, since news of a failover takes time to spread. */
const GRACE_MS = 1500;
/** A replica that is connected and yet too slow is left out this long, and four times as long each time after. */
const FIRST_PAUSE_MS = 15_000;

/**
 * Knows how many replicas a write must reach: all that are alive, since any of them may be promoted. To the
 * primary, a replica that has died and one that has been promoted look alike. So the count falls only when the
 * Sentinels or the Cluster confirm that there is no failover.
 */
export class ReplicaCount {
  readonly #connection: Connection;
  readonly #key: string;
  readonly #warn: (message: string) => void;
  /** The primary's replication id, and its offset at the last look. */
  #server: { id: string | undefined; offset: number } | undefined;
  #confirmedSince: number | undefined;
  #pause = { until: 0, nextMs: FIRST_PAUSE_MS };
  #mayNotAsk = false;
  required = 0;

  constructor(connection: Connection, key: string, warn: (message: string) => void) {
    this.#connection = connection;
    this.#key = key;
    this.#warn = warn;
  }

  /** Looks at the primary again. `reached` is how many replicas the last WAIT reached, if it fell short. */
  async update(reached = Infinity): Promise<void> {
    const info = await this.#connection.run<string>(serverInfo, [this.#key], ["replication"]);
    if (info === "" && !this.#server)
      this.#warn("Redis refuses INFO, so writes do not wait for its replicas, and a failover can lose them.");
    if (infoField(info, "role") === "slave") {
      // After a failover the same name may lead to the new primary.
      const error = new Error("this server is a replica");
      this.#connection.primary.drop(error);
      throw error;
    }
    const server = {
      id: infoField(info, "master_replid"),
      offset: Number(infoField(info, "master_repl_offset")),
    };
    const replicas = liveOffsets(info);
    const last = this.#server;

    if (!last || last.id !== server.id) {
      const verdict = await this.#verdict();
      this.required = Math.max(replicas.length, verdict.isPrimary ? 0 : verdict.replicas);
      this.#confirmedSince = undefined;
    } else if (Math.min(replicas.length, reached) < this.required) {
      await this.#lower(Math.min(replicas.length, reached), replicas.length);
    } else {
      this.#confirmedSince = undefined;
      const caughtUp = replicas.filter((offset) => offset >= last.offset).length;
      if (performance.now() >= this.#pause.until) this.required = Math.max(this.required, caughtUp);
    }
    this.#server = server;
  }

  /** If the ACL user may not ask, no failover is assumed. Otherwise one dead replica would stop all writes for good. */
  #verdict(): Promise<Verdict> {
    return checkFailover(this.#connection, this.#key).catch((error: Error) => {
      if (!/NOPERM|unknown (sub)?command/i.test(error.message)) throw error;
      if (!this.#mayNotAsk)
        this.#warn(
          `A failover can lose writes, since paydraw may not ask whether one is under way: ${error.message}`,
        );
      this.#mayNotAsk = true;
      return { isPrimary: true, replicas: 0 };
    });
  }

  async #lower(count: number, live: number): Promise<void> {
    const askedAt = performance.now();
    const since = this.#confirmedSince ?? askedAt;
    this.#confirmedSince = undefined;
    if (!(await this.#verdict()).isPrimary) return;
    if (askedAt - since < GRACE_MS) {
      this.#confirmedSince = since;
      return;
    }
    this.#warn(
      `A replica of Redis is down or slow, so writes wait for ${count} of ${this.required} until it is back.`,
    );
    this.required = count;
    if (live > count) this.#pause = { until: askedAt + this.#pause.nextMs, nextMs: 4 * this.#pause.nextMs };
  }
}

/** A live replica reports its offset every second. `lag` is the whole seconds since it did. */
function liveOffsets(info: string): number[] {
  return [...info.matchAll(/^slave\d+:.*state=online,offset=(\d+),lag=[01]\b/gm)].map(([, offset]) =>
    Number(offset),
  );
}
