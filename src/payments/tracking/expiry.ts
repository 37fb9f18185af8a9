import { Alarm, type Clock } from "../../clock.js";
import { timeIn } from "../../stores/listing.js";
import type { PoolStore, Position } from "../../stores/store.js";
import type { PaymentChange } from "../transition.js";
import type { PaymentRepository } from "./repository.js";

const PAGE = 256;

/** Frees reservations that have run out, and gives up open payments that have been kept long enough. */
export class ExpiryWorker {
  readonly #store: PoolStore;
  readonly #clock: Clock;
  readonly #repository: PaymentRepository;
  readonly #alarm: Alarm;
  #isWorking = false;

  constructor(store: PoolStore, clock: Clock, repository: PaymentRepository) {
    this.#store = store;
    this.#clock = clock;
    this.#repository = repository;
    // After an error, the next poll sets the alarm again.
    this.#alarm = new Alarm(clock, () => this.#work());
  }

  /** Sets the alarm for the next thing that is due in a payment that has just changed. */
  committed({ after }: PaymentChange): void {
    this.expect(timeIn.dueAt(after));
  }

  expect(dueAt: number | undefined): void {
    if (dueAt !== undefined) this.#alarm.ringBy(dueAt);
  }

  stop(): void {
    this.#alarm.stop();
  }

  async #work(): Promise<void> {
    if (this.#isWorking) return;
    this.#isWorking = true;
    try {
      let after: Position | undefined;
      do {
        const query = { order: "dueAt", to: Math.floor(this.#clock.now()), after, limit: PAGE } as const;
        const { records, next } = await this.#store.listPayments(query);
        await Promise.all(
          records.map((record) =>
            this.#repository.commit(record, { guess: record, commandFor: () => ({ type: "expire" }) }),
          ),
        );
        after = next;
      } while (after);
      this.expect((await this.#store.read({ documents: [] })).nextDueAt);
    } finally {
      this.#isWorking = false;
    }
  }
}
