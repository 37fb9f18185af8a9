import type { Cluster, Redis } from "ioredis";
import { PaydrawError } from "../../errors.js";
import { checkTimeout } from "../deadline.js";
import { type Argument, isReplyError, RedisClient } from "./client.js";
import type { Script } from "./script.js";
import { serverInfo } from "./scripts/server-info.js";
import { checkInfo, type Risks, refuseMistake } from "./server-check.js";
import { type Subscriber, Subscription } from "./subscription.js";
import { addressOf, dial, type RedisTarget, seedsOf } from "./target.js";
import type { Address } from "./url.js";

export interface ConnectionOptions {
  /** Where reads may go. For Sentinel or a Cluster, give the same target again: its replicas are found. */
  replica?: RedisTarget;
  /** How long Redis may stay silent before it counts as down. Default 500. */
  timeoutMs?: number;
}

/** `replica` falls back to the primary when there is no replica or it fails, so it is for reads only. */
export type Server = "primary" | "replica";

/**
 * A connection to Redis, in any topology. Calls made while it first connects wait for that. After that, a call is
 * sent at most once, and rejects with `store_unavailable` when Redis is down, silent or answers with an error.
 * A `keyPrefix` is put before a command's keys and a script's KEYS.
 */
export class Connection {
  readonly address: Address;
  readonly primary: RedisClient;
  readonly #replica: RedisClient | undefined;
  readonly timeoutMs: number;
  readonly #uncheckedSeeds: Address[];
  readonly #subscriptions: Subscription[] = [];
  /** Hears each error that Redis itself answers with. */
  onRefusal: ((message: string) => void) | undefined;

  /** Throws `invalid_input` for a target that cannot be right. */
  constructor(target: RedisTarget, { replica, timeoutMs = 500 }: ConnectionOptions = {}) {
    checkTimeout(timeoutMs);
    const primaryAddress = addressOf(target);
    const replicaAddress = replica === undefined ? undefined : addressOf(replica);
    this.address = primaryAddress;
    this.timeoutMs = timeoutMs;
    this.#uncheckedSeeds = seedsOf(primaryAddress);
    this.primary = this.clientFor(primaryAddress);
    this.#replica =
      replicaAddress &&
      new RedisClient(dial(replicaAddress, "slave", timeoutMs), timeoutMs, { readOnly: true });
  }

  get hasReplica(): boolean {
    return this.#replica !== undefined;
  }

  /** Calls `listener` whenever the primary's connection drops or returns. */
  onChange(listener: () => void): void {
    this.primary.on("up", listener).on("down", listener);
  }

  /** `name` in lower case. */
  command<Reply>(name: string, args: Argument[], server: Server = "primary"): Promise<Reply> {
    return this.#on(server, (client) => client.send(name, args));
  }

  run<Reply>(
    script: Script,
    keys: string[],
    args: Argument[],
    server: Server = "primary",
    afterSending?: () => Promise<void>,
  ): Promise<Reply> {
    return this.#on(server, (client) => client.run(script, keys, args, afterSending));
  }

  /**
   * Looks at the server that holds `key`.
   * Rejects with `invalid_input` for a wrong password, certificate, topology or version.
   */
  async check(key: string): Promise<Risks> {
    const seeds = this.#uncheckedSeeds.splice(0);
    const info = await this.run<string>(serverInfo, [key], ["default"]).catch(async (error: Error) => {
      refuseMistake(error);
      // ioredis does not say why it could not ask the seeds, so they are asked directly.
      const clients = seeds.map((seed) => this.clientFor(seed));
      await Promise.all(
        clients.map((client) =>
          client
            .send("ping", [])
            .finally(() => client.close())
            .catch(refuseMistake),
        ),
      );
      throw error;
    });
    return checkInfo(info, this.primary.ioredis.isCluster);
  }

  /** The channel to PUBLISH on for `name`. Pub/sub knows neither `keyPrefix` nor databases, so it names both. */
  channel(name: string): string {
    const { keyPrefix = "", db = 0 } = (this.primary.ioredis as Redis).options;
    return `${keyPrefix}${name}@${db}`;
  }

  /** Listens on `channel(name)` until closed. Resolves when the first attempt has ended, either way. */
  subscribe(name: string, subscriber: Subscriber): Promise<void> {
    const subscription = new Subscription(() => this.#extraClient(), this.channel(name), subscriber);
    this.#subscriptions.push(subscription);
    return subscription.started;
  }

  /** Calls that still wait are rejected. */
  close(): void {
    for (const subscription of this.#subscriptions) subscription.close();
    this.primary.close();
    this.#replica?.close();
  }

  /** Every node of a Cluster hears every message, so any will do. */
  #extraClient(): RedisClient | undefined {
    const client = this.primary.ioredis;
    const servers = client.isCluster ? (client as Cluster).nodes() : [client as Redis];
    const server = servers[Math.floor(Math.random() * servers.length)];
    return server && this.clientFor({ options: server.options });
  }

  /** A connection of its own, which the caller closes. */
  clientFor(address: Address): RedisClient {
    return new RedisClient(dial(address, "master", this.timeoutMs), this.timeoutMs);
  }

  #on<Reply>(server: Server, call: (client: RedisClient) => Promise<unknown>): Promise<Reply> {
    const reply =
      server === "replica" && this.#replica
        ? call(this.#replica).catch(() => call(this.primary))
        : call(this.primary);
    return reply.catch((error: Error) => {
      if (isReplyError(error)) this.onRefusal?.(reasonOf(error));
      throwUnavailable(error);
    }) as Promise<Reply>;
  }
}

/** It gives no `cause`, since ioredis's errors carry the command's arguments, and those may be the pool's secret. */
export function throwUnavailable(error: NodeJS.ErrnoException): never {
  if (error instanceof PaydrawError) throw error;
  throw new PaydrawError("store_unavailable", reasonOf(error));
}

function reasonOf({ message, code }: NodeJS.ErrnoException): string {
  return `Redis cannot be used: ${(message || code || "").replace(/, with args beginning.*/s, "")}`;
}
