import type { ProviderCodes } from "../code-list.js";

/** The gateway's `code`, its `sub_code`, and `trade_status`. */
export const alipay: ProviderCodes = {
  read(whole) {
    // The v2 gateway wraps its answer in a key such as `alipay_trade_query_response`.
    const body = whole[Object.keys(whole).find((key) => key.endsWith("_response")) ?? ""] ?? whole;
    // A cancel that refunded a payment, or that must be sent again, does not confirm that the order is closed unpaid.
    const unfinishedCancel = body.action === "refund" || (body.retry_flag ?? body.retryFlag) === "Y";
    // In the v3 API, HTTP 200 confirms a close. So it counts only with a body that is Alipay's, and not a proxy's.
    const isFromAlipay = body.code ?? body.out_trade_no ?? body.trade_no ?? body.qr_code ?? body.retry_flag;
    return {
      status: body.trade_status ?? body.tradeStatus,
      subCode: unfinishedCancel ? "ACQ.TRADE_STATUS_ERROR" : (body.sub_code ?? body.subCode),
      // The v3 API has no code for success, but only a paid order has a time of payment.
      code: body.code ?? (body.gmt_payment && "10000"),
      ...(!isFromAlipay && { httpStatus: null }),
    };
  },
  stateFields: ["status"],
  states: [],
  closed: ["10000", "200"],
  onCreate: { "ACQ.PAYMENT_REQUEST_HAS_RISK": "failed", "ACQ.PAYMENT_FAIL": "failed" },
  ambiguous: {
    // Paid on alipay.trade.pay; on any other call it says only that the call worked.
    "10000": { paidBy: ["barcode"], otherwise: "pending" },
  },
  meanings: {
    success: ["TRADE_SUCCESS", "TRADE_FINISHED"],
    payer_error: [
      "ACQ.BUYER_BALANCE_NOT_ENOUGH",
      "ACQ.BUYER_BANKCARD_BALANCE_NOT_ENOUGH",
      "ACQ.PAYMENT_AUTH_CODE_INVALID",
      "ACQ.NO_PAYMENT_INSTRUMENTS_AVAILABLE",
      "ACQ.ERROR_BALANCE_PAYMENT_DISABLE",
      "ACQ.MOBILE_PAYMENT_SWITCH_OFF",
      "ACQ.BUYER_SELLER_EQUAL",
    ],
    declined: [
      "ACQ.PAYMENT_REQUEST_HAS_RISK",
      "ACQ.PAYMENT_FAIL",
      "ACQ.BUYER_ENABLE_STATUS_FORBID",
      "ACQ.ERROR_BUYER_CERTIFY_LEVEL_LIMIT",
      "ACQ.BUYER_PAYMENT_AMOUNT_DAY_LIMIT_ERROR",
      "ACQ.BUYER_PAYMENT_AMOUNT_MONTH_LIMIT_ERROR",
    ],
    failed: [
      "20001", // token
      "40001", // no app id, signature or key
      "40002", // bad app id or signature
      "40003", // key or authorisation set-up
      "40006", // permission
      "ACQ.ACCESS_FORBIDDEN",
      "ACQ.PARTNER_ERROR",
      "ACQ.SELLER_BEEN_BLOCKED",
      "ACQ.MERCHANT_STATUS_NOT_NORMAL",
      "ACQ.MERCHANT_AGREEMENT_NOT_EXIST",
      "ACQ.MERCHANT_AGREEMENT_INVALID",
      "ACQ.SELLER_NOT_EXIST",
      "ACQ.INVALID_RECEIVE_ACCOUNT",
      "ACQ.SECONDARY_MERCHANT_STATUS_ERROR",
      "ACQ.MERCHANT_PERM_RECEIPT_SUSPEND_LIMIT",
      "ACQ.MERCHANT_PERM_RECEIPT_DAY_LIMIT",
      "ACQ.BEYOND_PAY_RESTRICTION",
      "ACQ.BEYOND_PER_RECEIPT_RESTRICTION",
      "ACQ.BEYOND_PER_RECEIPT_DAY_RESTRICTION",
      // The v3 API has no numeric codes.
      "invalid-signature",
      "invalid-app-id",
      "invalid-app-state",
      "invalid-app-auth-token",
      "app-auth-token-time-out",
      "app-cert-not-exist",
      "missing-signature-config",
      "insufficient-isv-permissions",
      "insufficient-user-permissions",
      "illegal-client-ip",
      "app-api-punished",
    ],
    rejected: [
      "ACQ.INVALID_PARAMETER",
      "ACQ.EXIST_FORBIDDEN_WORD",
      "ACQ.NOW_TIME_AFTER_EXPIRE_TIME_ERROR",
      "isv.invalid-parameter",
      "invalid-parameter",
      // Too large for one payment. The account still takes smaller ones.
      "ACQ.TOTAL_FEE_EXCEED",
      "ACQ.BEYOND_PER_RECEIPT_SINGLE_RESTRICTION",
      "ACQ.MERCHANT_PERM_RECEIPT_SINGLE_LIMIT",
    ],
    transient: [
      "40005",
      "isv.app-call-limited",
      "isv.method-call-limited",
      "app-call-limited",
      "method-call-limited",
      "429",
    ],
    pending: [
      "10003",
      "WAIT_BUYER_PAY",
      // Paid or duplicate.
      "ACQ.TRADE_HAS_SUCCESS",
      "ACQ.TRADE_STATUS_ERROR",
      "ACQ.CONTEXT_INCONSISTENT",
      "ACQ.TRADE_BUYER_NOT_MATCH",
      // Closed (expired, or paid and refunded) or not found (as a QR code is until it is scanned).
      "TRADE_CLOSED",
      "ACQ.TRADE_HAS_CLOSE",
      "ACQ.TRADE_NOT_EXIST",
    ],
    unknown: [
      "20000",
      "40004", // only wraps a sub-code
      "ACQ.SYSTEM_ERROR",
      // The misspelling is Alipay's.
      "isp.unknow-error",
      "aop.unknow-error",
      "unknow-error",
    ],
  },
};
