import type { ProviderCodes } from "../code-list.js";

/** v2's `err_code`, v3's `code` and HTTP status, and `trade_state`. Many codes have a spelling for each version. */
export const wechat: ProviderCodes = {
  read: (body) => ({
    status: body.trade_state,
    // In v2, `return_code` describes only the transport, so it counts only when it is FAIL.
    code:
      body.code ?? body.err_code ?? body.result_code ?? (body.return_code === "FAIL" ? "FAIL" : undefined),
  }),
  stateFields: ["status"],
  states: ["PAYERROR"],
  closed: ["204", "SUCCESS", "CLOSED", "ORDERCLOSED", "ORDER_CLOSED"],
  onCreate: { TRADE_ERROR: "failed" },
  ambiguous: {
    // Paid as a trade_state, but v2 also answers SUCCESS to any create or query that works.
    SUCCESS: { paidBy: ["status", "notify", "barcode"], otherwise: "pending" },
  },
  meanings: {
    success: [
      "REFUND", // paid, and a refund begun
    ],
    payer_error: [
      "NOTENOUGH",
      "NOT_ENOUGH",
      "AUTHCODEEXPIRE",
      "AUTH_CODE_EXPIRE",
      "AUTH_CODE_ERROR",
      "AUTH_CODE_INVALID",
      "NOTSUPORTCARD", // the misspelling is WeChat's
    ],
    declined: ["PAYERROR", "TRADE_ERROR", "ACCOUNT_ERROR", "ACCOUNTERROR"],
    failed: [
      "NOAUTH",
      "NO_AUTH",
      "SIGNERROR",
      "SIGN_ERROR",
      "MCHID_NOT_EXIST",
      "MCH_NOT_EXISTS",
      "APPID_MCHID_NOT_MATCH",
      "APPID_NOT_EXIST",
      "401", // but not 403, which also carries OUT_TRADE_NO_USED
    ],
    rejected: ["PARAM_ERROR", "LACK_PARAMS", "XML_FORMAT_ERROR", "OPENID_MISMATCH"],
    transient: [
      // A limit on the frequency of requests, in both spellings.
      "RULELIMIT",
      "RULE_LIMIT",
      "FREQUENCY_LIMITED",
      "FREQUENCY_LIMIT_EXCEED",
      "RATELIMIT_EXCEEDED",
      "RATE_LIMITED",
      "429",
    ],
    pending: [
      "NOTPAY",
      "USERPAYING",
      "ACCEPT",
      // Paid or duplicate.
      "ORDERPAID",
      "ORDER_PAID",
      "OUT_TRADE_NO_USED",
      "BUYER_MISMATCH",
      "INVALID_REQUEST",
      // Closed or not found.
      "CLOSED",
      "REVOKED",
      "ORDERCLOSED",
      "ORDER_CLOSED",
      "ORDERREVERSED",
      "ORDERNOTEXIST",
      "ORDER_NOT_EXIST",
    ],
    unknown: [
      "SYSTEMERROR",
      "SYSTEM_ERROR",
      // A timeout at the bank, not a refusal.
      "BANKERROR",
      "BANK_ERROR",
    ],
  },
};
