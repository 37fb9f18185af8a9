import { memoryStore, PaydrawError } from "../../src/index.js";

/** A memory store that answers nothing while `isDown` is set, for outages on a manual clock. */
export function unreliableStore(inner = memoryStore()) {
  const store = {
    isDown: false,
    async open(name, clock, listener) {
      const pool = await inner.open(name, clock, listener);
      let stopPolling: () => void;
      const pollSoon = () => {
        stopPolling = clock.after(500, () => {
          pollSoon();
          return listener.poll();
        });
      };
      pollSoon();
      const close = () => {
        stopPolling();
        return pool.close();
      };
      const stepOf =
        (name) =>
        async (...given) => {
          if (store.isDown) throw new PaydrawError("store_unavailable", "The store is down.");
          return pool[name](...given);
        };
      const steps = ["read", "change", "readLog", "readPayment", "writePayment", "listPayments", "contents"];
      return { ...Object.fromEntries(steps.map((name) => [name, stepOf(name)])), close };
    },
  };
  return store;
}
