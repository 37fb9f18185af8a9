export type { Attempt, PaymentRecord } from "../payments/record.js";
export { isFinished, matches, precedes, timeIn } from "../stores/listing.js";
export type * from "../stores/store.js";
export { EPOCH, SEQUENCES } from "../stores/store.js";
export { type ManualClock, manualClock } from "./manual-clock.js";
export { type StoreCheck, type StoreTraits, storeContract } from "./store-contract/index.js";
