import { EventEmitter } from "node:events";
import { type Cluster, Command, type Redis } from "ioredis";
import { Deadline } from "../deadline.js";
import type { Script } from "./script.js";

export type Argument = string | number | Buffer;

/** However Redis is reached, the first attempt to connect gets this many deadlines. */
const FIRST_ATTEMPT_DEADLINES = 4;
/** How long ioredis takes to drop a Cluster node whose socket has been destroyed. */
const CUT_TAKES_MS = 10;

/** Whether Redis itself answered with this error. */
export function isReplyError(error: Error): boolean {
  return error.name === "ReplyError";
}

/** One ioredis client whose calls fail at once while it is down, and by the deadline when it hangs. */
export class RedisClient extends EventEmitter<{ up: []; down: [] }> {
  readonly ioredis: Redis | Cluster;
  readonly #deadline: Deadline;
  readonly #readOnly: boolean;
  #up = false;
  #calls = 0;
  #trouble = new Error("no connection yet");
  /** Set until the first attempt to connect has ended, either way. Calls wait for it. */
  #starting: Promise<void> | undefined;
  #started = (): void => {};

  constructor(client: Redis | Cluster, timeoutMs: number, { readOnly = false } = {}) {
    super();
    this.ioredis = client;
    this.#readOnly = readOnly;
    this.#deadline = new Deadline(timeoutMs, () => this.drop(new Error(`no reply in ${timeoutMs} ms`)));

    const patience = new Deadline(FIRST_ATTEMPT_DEADLINES * timeoutMs, () => this.#started());
    this.#starting = patience.watch(
      new Promise<void>((resolve) => {
        this.#started = (): void => {
          this.#starting = undefined;
          resolve();
        };
      }),
    );

    client.on("error", (error: Error) => this.#onError(error));
    client.on("close", () => this.#goDown());
    if (client.isCluster) client.on("ready", () => this.#goUp());
    else client.on("connect", () => this.#greet(client as Redis));
  }

  /** The connection that a command on `key` goes over. */
  nodeOf(key: string): Redis | undefined {
    if (!this.ioredis.isCluster) return this.ioredis as Redis;
    return this.#nodeFor(new Command("get", [key], { keyPrefix: this.ioredis.options.keyPrefix }));
  }

  /** Rejects with Redis's or the socket's own error. A command to a given `node` follows no redirection. */
  send(name: string, args: Argument[], node?: Redis): Promise<unknown> {
    if (this.#starting) return this.#starting.then(() => this.send(name, args, node));
    if (!this.#up) return Promise.reject(this.#trouble);
    const { keyPrefix } = this.ioredis.options;
    const command = new Command(name, args, { replyEncoding: "utf8", keyPrefix, readOnly: this.#readOnly });
    (node ?? this.#connectingNodeFor(command) ?? this.ioredis).sendCommand(command);
    return this.#deadline.watch(command.promise);
  }

  /**
   * Replies are matched to calls by their order alone. Were a proxy to lose one, each later call would get
   * another's answer, so a script's reply must carry its call's tag. The reply is held back until the promise
   * of `afterSending` resolves.
   */
  async run(
    { sha, lua }: Script,
    keys: string[],
    args: Argument[],
    afterSending?: () => Promise<void>,
  ): Promise<unknown> {
    const tag = `${++this.#calls}`;
    const send = (name: string, script: string): Promise<unknown> => {
      const reply = this.send(name, [script, keys.length, ...keys, ...args, tag]);
      return afterSending ? Promise.all([reply, afterSending()]).then(() => reply) : reply;
    };
    const reply = await send("evalsha", sha).catch((error: Error) => {
      if (!error.message.startsWith("NOSCRIPT")) throw error;
      return send("eval", lua);
    });
    if (Array.isArray(reply) && reply[0] === tag) return reply[1];
    const error = new Error("a reply was lost on the way");
    this.drop(error);
    throw error;
  }

  close(): void {
    this.#trouble = new Error("the connection was closed");
    this.removeAllListeners();
    this.#goDown();
    this.ioredis.disconnect();
  }

  #nodeFor(command: Command): Redis | undefined {
    const cluster = this.ioredis as Cluster;
    const primary = cluster.slots[command.getSlot()!]?.[0];
    return cluster.nodes().find(({ options }) => `${options.host}:${options.port}` === primary);
  }

  /** A Cluster connects to a node for its first command, and would refuse others until that has been done. */
  #connectingNodeFor(command: Command): Redis | undefined {
    const isConnecting = ({ status }: Redis): boolean => status === "connecting" || status === "connect";
    if (!this.ioredis.isCluster || !(this.ioredis as Cluster).nodes().some(isConnecting)) return undefined;
    const node = this.#nodeFor(command);
    return node && isConnecting(node) ? node : undefined;
  }

  /** A frozen server still accepts connections, so only a reply shows that it is back. */
  #greet(client: Redis): void {
    const { stream } = client;
    const ready = new Promise((resolve) => {
      client.once("ready", resolve);
      stream.once("close", () => client.off("ready", resolve));
    });
    this.#deadline.watch(ready.then(() => client.ping())).then(
      () => stream.destroyed || this.#goUp(),
      (error: Error) => stream.destroyed || this.drop(error),
    );
  }

  #onError(error: Error & { lastNodeError?: Error; command?: { name: string } }): void {
    // After a failed SELECT, ioredis would carry on in database 0.
    if (error.command?.name === "select") this.drop(error);
    else this.#trouble = error.lastNodeError ?? error;
    // With no Sentinel in reach there is no connection, so none closes.
    if (!this.#up) this.#endFirstAttempt();
  }

  #goUp(): void {
    this.#up = true;
    this.#trouble = new Error("the connection was lost");
    this.#started();
    this.emit("up");
  }

  #goDown(): void {
    const wasUp = this.#up;
    this.#up = false;
    this.#deadline.rejectAll(this.#trouble);
    this.#endFirstAttempt();
    if (wasUp) this.emit("down");
  }

  /** One of ioredis's own timeouts may only mean that this process was busy starting, so it gets another try. */
  #endFirstAttempt(): void {
    if (!/timeout|timed ?out/i.test(this.#trouble.message)) this.#started();
  }

  /** Gives up on every waiting call and cuts the socket, which ioredis then opens again. */
  drop(error: Error): void {
    if (this.ioredis.isCluster) {
      const cluster = this.ioredis as Cluster;
      this.#deadline.rejectAll(error);
      // The other nodes stay connected: they know who takes over.
      for (const node of cluster.nodes()) {
        if (node.status !== "ready" || node.commandQueue.length > 0) node.stream?.destroy();
      }
      // The slots are refreshed only after the cut nodes have left the pool, or one of them might be asked.
      setTimeout(() => cluster.refreshSlotsCache(() => this.emit("down")), CUT_TAKES_MS).unref();
    } else {
      this.#trouble = error;
      (this.ioredis as Redis).stream.destroy();
      this.#goDown();
    }
  }
}
