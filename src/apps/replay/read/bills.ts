import type { Outcome } from "../../../payments/types.js";

/** The layout of a known file, such as a provider's bill, which its headers alone do not explain. */
export interface Bill {
  name: string;
  /** The headers that identify this kind of file. Here and in `columns` they are as `readHeader` spells them. */
  marks: string[];
  /** The headers of its columns by role, best first, where the usual ones would miss or mislead. */
  columns?: Record<string, string>;
  /** The offset of its times, which it does not state. */
  offset?: string;
  /** Its own meanings of outcome words. */
  outcomes?: Map<string, Outcome>;
  /** It lists every movement of the balance, and only rows whose type matches this are sales. */
  sales?: RegExp;
  /** paydraw wrote it, so each outcome means just what it does in a report. */
  isOwn?: true;
}

const BEIJING = "UTC+8";

const bills: Bill[] = [
  {
    name: "paydraw's export",
    marks: ["paymentid", "reference", "routedat", "tableversion", "chance"],
    // Trimming or escaping can make two ids look alike in a cell, but each reference starts with its payment's own key.
    columns: {
      time: "routedat",
      payment: "reference",
      paid: "answeredat",
      merchant: "merchant",
      attributes: "attributes",
    },
    outcomes: new Map([
      ["rejected", "rejected"],
      ["unreported", "pending"],
    ]),
    isOwn: true,
  },
  {
    // 业务明细 lists paid orders and refunds, and has no status.
    name: "Alipay's trade bill",
    marks: ["支付宝交易号", "业务类型", "创建时间"],
    columns: { outcome: "业务类型" },
    offset: BEIJING,
    outcomes: new Map([["交易", "success"]]),
  },
  {
    // An order that was closed unpaid is neither income nor expense.
    name: "Alipay's transaction records",
    marks: ["交易号", "交易创建时间", "收支"],
    columns: { time: "交易创建时间", type: "收支" },
    offset: BEIJING,
    sales: /^(收入|)$/,
  },
  {
    name: "WeChat Pay's trade bill",
    marks: ["交易时间", "微信订单号", "交易状态"],
    columns: { amount: "订单金额 总金额 应结订单金额" },
    offset: BEIJING,
  },
  {
    // Stripe calls a charge that the issuer declined "Failed".
    name: "Stripe's payments export",
    marks: ["id", "amountrefunded", "status"],
    columns: {
      time: "createddate created",
      payment: "paymentintentid id",
      method: "paymentsourcetype paymentmethodtype",
      country: "cardissuecountry",
    },
    outcomes: new Map([
      ["failed", "declined"],
      ["uncaptured", "success"],
      ["incomplete", "pending"],
    ]),
  },
  {
    name: "Stripe's balance export",
    marks: ["id", "type", "source", "net", "availableon"],
    columns: { outcome: "type", payment: "source" },
    outcomes: new Map([
      ["charge", "success"],
      ["payment", "success"],
    ]),
    sales: /^(charge|payment)$/i,
  },
  {
    // A sale that was later reversed or held was paid all the same.
    name: "PayPal's activity download",
    marks: ["date", "time", "timezone", "name", "type", "status"],
    columns: { amount: "gross amount", payment: "invoicenumber", country: "countrycode country" },
    outcomes: new Map([
      ["reversed", "success"],
      ["held", "success"],
      ["onhold", "success"],
    ]),
    sales: /^(?!.*(refund|reversal|hold|release|fee|withdrawal)).*(payment|checkout|sale)/i,
  },
];

export function billWith(headers: string[]): Bill | undefined {
  return bills.find(({ marks }) => marks.every((mark) => headers.includes(mark)));
}
