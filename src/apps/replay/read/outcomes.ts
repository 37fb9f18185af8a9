import type { Outcome } from "../../../payments/types.js";
import { plainText } from "../../../table/text.js";
import { quote, refuse } from "../../../table/wording.js";
import type { Bill } from "./bills.js";

const wordsByOutcome: Record<Outcome, string> = {
  success:
    "success succeeded successful 1 1.0 true yes y ok paid approved authorized authorised captured charged " +
    "completed complete settled refunded partiallyrefunded disputed tradesuccess tradefinished " +
    "成功 支付成功 交易成功 已支付 买家已支付 交易完成 已退款 转入退款 是",
  payer_error: "payererror insufficientfunds abandoned expired cancelled canceled 余额不足 已取消 已过期",
  // A plain "failure" does not say that the channel was at fault, so it must not eject the channel.
  declined:
    "declined refused rejected denied blocked failure fail unsuccessful 0 0.0 false no n payerror " +
    "失败 支付失败 交易失败 拒绝 否",
  failed: "failed",
  // In most logs the word "rejected" means a decline.
  rejected: "invalidrequest",
  pending:
    "pending processing notpay waitbuyerpay userpaying requirespaymentmethod requiresconfirmation requiresaction " +
    "等待付款 待支付 未支付 支付中 处理中",
  unknown: "unknown timeout timedout error systemerror 超时 未知 系统错误",
  voided: "voided closed tradeclosed 已关闭 交易关闭",
};

const outcomeByWord = new Map(
  Object.entries(wordsByOutcome).flatMap(([outcome, words]) =>
    words.split(" ").map((word) => [word, outcome as Outcome] as const),
  ),
);

/** Words for rows that are not payments, such as refunds. An order that was paid and then "refunded" is a success. */
const notPayments = new Set(
  "refund partialrefund reversal revoked chargeback dispute payout withdrawal 退款 退款成功 退货 撤销 已撤销 提现".split(
    " ",
  ),
);

export function namesNoPayment(text: string, successWords: string[] = []): boolean {
  const word = wordOf(text);
  return notPayments.has(word) && !successWords.some((success) => wordOf(success) === word);
}

/** With `successWords`, only those words are successes, and an unknown word is a decline. */
export function readOutcome(
  text: string,
  successWords: string[] | undefined,
  bill: Bill | undefined,
): Outcome {
  const word = wordOf(text);
  const outcome = bill?.outcomes?.get(word) ?? outcomeByWord.get(word);
  if (successWords?.some((success) => wordOf(success) === word)) return "success";
  if (successWords) return outcome === undefined || outcome === "success" ? "declined" : outcome;
  return (
    outcome ??
    refuse(
      `${quote(text)} is not an outcome such as "success" or "declined": list the successes with --success`,
    )
  );
}

function wordOf(text: string): string {
  return plainText(text)
    .toLowerCase()
    .replace(/(?<=.)[ _-]/g, "");
}
