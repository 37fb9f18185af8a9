import { Alarm, type Clock } from "../../clock.js";
import * as steps from "../steps.js";
import type {
  Change,
  Contents,
  Fence,
  LogPage,
  PaymentQuery,
  PaymentReadResult,
  PaymentWrite,
  PaymentWriteResult,
  PoolStore,
  Query,
  Reading,
  RecordPage,
  Store,
  StoreListener,
} from "../store.js";
import { MemoryData } from "./data.js";

const POLL_DELAY_MS = 500;

interface Pool {
  data: MemoryData;
  handles: Set<MemoryHandle>;
}

/** A store in this process. Routers that are given the same one act as a fleet. */
export function memoryStore(): Store {
  const pools = new Map<string, Pool>();
  return {
    async open(name: string, clock: Clock, listener: StoreListener): Promise<PoolStore> {
      const pool = pools.get(name) ?? { data: new MemoryData(), handles: new Set() };
      pools.set(name, pool);
      return new MemoryHandle(pool, clock, listener);
    },
  };
}

class MemoryHandle implements PoolStore {
  readonly #pool: Pool;
  readonly #clock: Clock;
  readonly #listener: StoreListener;
  /** Polls follow other routers' writes, and not a fixed period, so that an idle simulated month costs nothing. */
  readonly #poll: Alarm;

  constructor(pool: Pool, clock: Clock, listener: StoreListener) {
    this.#pool = pool;
    this.#clock = clock;
    this.#listener = listener;
    this.#poll = new Alarm(clock, () => listener.poll());
    pool.handles.add(this);
  }

  async read(query: Query): Promise<Reading> {
    return steps.read(this.#data(), query);
  }

  async change(change: Change): Promise<number[] | undefined> {
    const values = steps.change(this.#data(), change);
    if (!values) return undefined;
    this.#pollOthers();
    if (change.announce) {
      const names = Object.keys(change.set ?? {});
      const others = [...this.#pool.handles].filter((handle) => handle !== this);
      await Promise.all(others.map((handle) => handle.#listener.pushed(names)));
    }
    return values;
  }

  async readLog(log: string, after: number, limit?: number): Promise<LogPage> {
    return this.#data().readLog(log, after, limit);
  }

  async readPayment(key: string, fence: Fence): Promise<PaymentReadResult> {
    return steps.readPayment(this.#data(), key, fence);
  }

  async writePayment(write: PaymentWrite): Promise<PaymentWriteResult> {
    const result = steps.writePayment(this.#data(), write);
    if (result.kind === "written") this.#pollOthers();
    return result;
  }

  async listPayments(query: PaymentQuery): Promise<RecordPage> {
    return this.#data().listPayments(query);
  }

  async contents(): Promise<Contents> {
    return this.#data().contents();
  }

  async close(): Promise<void> {
    this.#poll.stop();
    this.#pool.handles.delete(this);
  }

  #data(): MemoryData {
    return this.#pool.data.at(this.#clock.now());
  }

  #pollOthers(): void {
    for (const handle of this.#pool.handles) {
      if (handle !== this) handle.#poll.ringBy(handle.#clock.now() + POLL_DELAY_MS);
    }
  }
}
