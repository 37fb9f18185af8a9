import { isReplyError } from "./client.js";
import { type Connection, throwUnavailable } from "./connection.js";
import { ReplicaCount } from "./replica-count.js";
import type { Script } from "./script.js";

const LOOK_EVERY_MS = { calm: 500, troubled: 100 };

/** Errors of WAIT that will pass. Any other means that this Redis does not allow the command. */
const PASSING_ERROR = /replica instances|^(UNBLOCKED|LOADING|BUSY|MASTERDOWN|CLUSTERDOWN)/;

/**
 * Runs scripts on the primary, and answers only when the replicas have all that the script wrote or saw. So no
 * failover can take back an answer, even one that rests on another router's write.
 */
export class Replication {
  readonly #connection: Connection;
  readonly #key: string;
  readonly #warn: (message: string) => void;
  readonly #count: ReplicaCount;
  /** Set from each new connection until its replicas have been counted. Calls wait for it. */
  #counting: Promise<void> | undefined;
  /** Set while the replicas cannot be reached. Calls then fail at once, and not after a wait. */
  #trouble: Error | undefined;
  /** How many replicas the last WAIT reached, if that was too few. */
  #reached: number | undefined;
  #isWaitRefused = false;
  #lastWait: Promise<unknown> = Promise.resolve();
  #nextWait: Promise<void> | undefined;
  #lastLook: Promise<void> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;
  #isStopped = false;

  /** `key` is a hash that the scripts use. */
  constructor(connection: Connection, key: string, warn: (message: string) => void) {
    this.#connection = connection;
    this.#key = key;
    this.#warn = warn;
    this.#count = new ReplicaCount(connection, key, warn);
    connection.primary.on("up", () => this.#countAfresh());
    this.#countAfresh();
  }

  run<Reply>(script: Script, keys: string[], args: string[]): Promise<Reply> {
    if (this.#counting) return this.#counting.then(() => this.run(script, keys, args));
    if (this.#trouble) return Promise.reject(this.#trouble).catch(throwUnavailable);
    if (this.#count.required === 0 || this.#isWaitRefused) return this.#connection.run(script, keys, args);
    return this.#connection.run(script, keys, args, "primary", () => this.#replicated());
  }

  stop(): void {
    this.#isStopped = true;
    clearTimeout(this.#timer);
  }

  /** Resolves when the replicas have all that was sent so far. One WAIT is under way at a time, and serves many. */
  async #replicated(): Promise<void> {
    const { primary } = this.#connection;
    const node = primary.nodeOf(this.#key);
    this.#nextWait ??= this.#lastWait.then(() => {
      this.#lastWait = this.#nextWait!.catch(() => {});
      this.#nextWait = undefined;
      if (this.#trouble) throw this.#trouble;
      return this.#wait();
    });
    await this.#nextWait;
    if (primary.nodeOf(this.#key) !== node) throw new Error("the pool has moved to another node");
  }

  async #wait(): Promise<void> {
    const { primary, timeoutMs } = this.#connection;
    const { required } = this.#count;
    const node = primary.nodeOf(this.#key);
    // Each try is short enough not to be taken for a server that hangs.
    const wait = (): Promise<unknown> => primary.send("wait", [required, Math.ceil(timeoutMs / 2)], node);
    // WAIT covers only what came before this connection's last write, so one is made here. If Redis is too full
    // for that, nobody else has written either.
    const marked = primary.send("hset", [this.#key, "wait:mark", 1], node).catch((error: Error) => {
      if (!error.message.startsWith("OOM")) throw error;
    });
    const [mark, first] = await Promise.allSettled([marked, wait()]);
    if (mark.status === "rejected") throw mark.reason;
    if (first.status === "rejected") return this.#waitFailed(first.reason);

    const reached = Number(Number(first.value) >= required ? first.value : await wait());
    this.#reached = reached >= required ? undefined : reached;
    if (this.#reached === undefined) return;
    this.#trouble = new Error(
      `only ${reached} of its ${required} replicas answer, and it may no longer be the primary`,
    );
    throw this.#trouble;
  }

  #waitFailed(error: Error): void {
    if (!isReplyError(error) || PASSING_ERROR.test(error.message)) {
      this.#reached = 0;
      throw error;
    }
    this.#isWaitRefused = true;
    this.#warn(`Redis refuses WAIT, so a failover can lose the last writes. It said: ${error.message}`);
  }

  #countAfresh(): void {
    this.#isWaitRefused = false;
    const counting = this.#look().then(() => {
      if (this.#counting === counting) this.#counting = undefined;
    });
    this.#counting = counting;
  }

  /** Checks the replicas, after any check that is under way, and schedules the next. Never rejects. */
  #look(): Promise<void> {
    this.#lastLook = this.#lastLook.then(async () => {
      clearTimeout(this.#timer);
      try {
        await this.#check();
        this.#trouble = undefined;
      } catch (error) {
        // The last count stays safe to use on the same connection, so a failed check does not start an outage.
        if (this.#counting || this.#trouble) this.#trouble = error as Error;
      }
      const delayMs = this.#trouble ? LOOK_EVERY_MS.troubled : LOOK_EVERY_MS.calm;
      if (!this.#isStopped) this.#timer = setTimeout(() => this.#look(), delayMs).unref();
    });
    return this.#lastLook;
  }

  async #check(): Promise<void> {
    if (this.#isWaitRefused) return;
    await this.#count.update(this.#reached);
    if (this.#count.required === 0) this.#reached = undefined;
    // At the start this finds out whether WAIT is allowed, and after a shortfall whether the replicas are back.
    else if (this.#reached !== undefined || this.#counting) await this.#wait();
  }
}
