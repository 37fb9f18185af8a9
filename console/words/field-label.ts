import { words } from "./index.js";

const labels = new Map([
  ...Object.entries(words.fields),
  ["paymentId", words.payments.id],
  ["channel", words.channel],
  ["state", words.channels.state],
  ["note", words.byHand.note],
  ["after", words.search.title],
  ["x-paydraw-user", words.shell.user],
]);

/** A key of the table, of a channel or of a request, in the operator's words. */
export function fieldLabel(key: string): string {
  return labels.get(key) ?? key;
}
