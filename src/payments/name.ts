import { type ErrorCode, invalid } from "../errors.js";
import { hasMerchants } from "../table/merchants.js";
import type { Table } from "../table/types.js";
import { type PaymentName, type PaymentRecord, unknownPayment } from "./record.js";
import { keyOf, parseReference } from "./reference.js";
import type { PaymentLocator } from "./types.js";

/** Finds a payment's key, from its id and merchant or from the reference of one of its attempts. */
export function nameOf(
  { paymentId, reference, merchant }: PaymentLocator,
  table: Table,
  code: ErrorCode,
): PaymentName {
  refuseStrayMerchant(merchant, table, code);
  if (paymentId === undefined) return { key: parseReference(reference!).key, merchant };
  if (merchant === undefined && hasMerchants(table))
    throw invalid(code, [{ field: "merchant", message: "is needed, since the table names merchants" }]);
  const key = keyOf(paymentId, merchant);
  if (reference !== undefined && !reference.startsWith(key)) throw unknownPayment(reference);
  return { key, id: paymentId, merchant };
}

/** On a table with no merchants, a caller that names one would take everybody's channels for its own. */
export function refuseStrayMerchant(merchant: string | undefined, table: Table, code: ErrorCode): void {
  if (merchant !== undefined && !hasMerchants(table))
    throw invalid(code, [
      { field: "merchant", message: "cannot be given, since the table names no merchants" },
    ]);
}

/** An id leads only to its own merchant's record, but a reference leads to anybody's. */
export function isAnotherMerchants(record: PaymentRecord, { paymentId, merchant }: PaymentLocator): boolean {
  return paymentId === undefined && merchant !== undefined && record.merchant !== merchant;
}
