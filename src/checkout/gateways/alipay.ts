import { classifyWithCode, type ProviderAnswer } from "../../providers/classify.js";
import type { Body } from "../../providers/code-list.js";
import { shiftDecimal } from "../../table/decimal.js";
import type { Gateway, GatewayOptions, GatewayResult, Order, OrderState } from "../gateway.js";
import {
  beijingTime,
  extraFields,
  passthrough,
  paymentIdIn,
  QR_CODE_LIFE_MS,
  refundNumber,
  requireSettings,
  truncate,
} from "./requests.js";

/** What the gateway uses of an `AlipaySdk` from alipay-sdk 4. */
export interface AlipayClient {
  config: { appId: string; alipayPublicKey?: string };
  curl(method: "POST", path: string, options: { body: Body }): Promise<Body>;
  checkNotifySignV2(fields: Body): boolean;
}

export interface AlipayOptions extends GatewayOptions {
  notifyUrl: string;
}

const NOT_SCANNED = "ACQ.TRADE_NOT_EXIST";

/** Alipay's QR codes (face-to-face payment), through its v3 API. */
export function alipay(sdk: AlipayClient, options: AlipayOptions): Gateway {
  requireSettings("alipay", {
    notifyUrl: options?.notifyUrl,
    "config.alipayPublicKey": sdk?.config?.alipayPublicKey,
  });

  async function send(
    call: ProviderAnswer["call"],
    path: string,
    { reference, codes }: Order,
    fields: Body = {},
  ): Promise<{ result: GatewayResult; data?: Body }> {
    const body = { ...fields, out_trade_no: reference };
    const answer = await sdk.curl("POST", `/v3/alipay/trade/${path}`, { body }).catch((error) => error);
    return { result: classifyWithCode({ provider: "alipay", codes }, { call, answer }), data: answer.data };
  }

  return {
    linkLifeMs: QR_CODE_LIFE_MS,

    async create(order) {
      if (order.currency !== "CNY") return { outcome: "rejected", code: "CNY_ONLY" };
      const { result, data } = await send("create", "precreate", order, {
        ...extraFields(options, order),
        total_amount: toYuan(order.amount),
        // Alipay forbids these signs in a subject.
        subject: truncate(order.subject.replace(/[/=&]/g, " "), 256),
        time_expire: beijingTime(order.expiresAt).replace("T", " "),
        notify_url: options.notifyUrl,
        passback_params: passthrough(order),
      });
      return { ...result, link: data?.qr_code };
    },

    async query(order) {
      const { result, data } = await send("query", "query", order);
      return data ? stateOf(result, data) : { ...result, missing: result.code === NOT_SCANNED };
    },

    async close(order) {
      const { result } = await send("close", "close", order);
      // Until its code is scanned there is no trade to close, and yet it can be paid.
      return { ...result, needsCancel: result.code === NOT_SCANNED };
    },

    async cancel(order) {
      const { result, data } = await send("close", "cancel", order);
      if (data?.retry_flag === "Y") return { outcome: "unknown" };
      if (data?.action === "refund") return { outcome: "refunded", providerId: data.trade_no };
      return isRefusal(result.code) ? { ...result, outcome: "pending" } : result;
    },

    verify({ body }) {
      const fields = Object.fromEntries(new URLSearchParams(body));
      if (!sdk.checkNotifySignV2(fields)) throw new Error("its signature is wrong");
      // Alipay may sign with one key for many apps.
      if (fields.app_id !== sdk.config.appId) throw new Error("it is for another app");
      if (fields.out_trade_no === undefined) return undefined;
      const result = classifyWithCode("alipay", { call: "notify", answer: fields });
      return {
        ...stateOf(result, fields),
        reference: fields.out_trade_no,
        paymentId: paymentIdIn(fields.passback_params),
      };
    },

    reply: (ok) => (ok ? { status: 200, body: "success" } : { status: 500, body: "fail" }),

    async refund(order, { id, amount }) {
      const refund = { out_request_no: refundNumber(order, id) };
      const { result, data } = await send("resend", "refund", order, {
        ...refund,
        refund_amount: toYuan(amount),
      });
      if (data?.fund_change === "Y") return { outcome: "success" };
      // An earlier call may have moved the money, even if this one is refused: the SDK resends by itself.
      const { data: earlier } = await send("query", "fastpay/refund/query", order, refund);
      if (earlier?.refund_status === "REFUND_SUCCESS") return { outcome: "success" };
      return { outcome: earlier && isRefusal(result.code) ? "failed" : "unknown", code: result.code };
    },
  };
}

function stateOf(result: GatewayResult, trade: Body): OrderState {
  const amount =
    trade.total_amount === undefined ? undefined : Number(shiftDecimal(String(trade.total_amount), 2));
  const state = { ...result, amount, currency: trade.trans_currency ?? "CNY", providerId: trade.trade_no };
  if (trade.trade_status !== "TRADE_CLOSED") return state;
  // A trade is also closed by a full refund, and then it has a time of payment.
  return { ...state, outcome: (trade.send_pay_date ?? trade.gmt_payment) ? "refunded" : "voided" };
}

/** Whether Alipay refused this trade, as opposed to giving a rate limit or a system error. */
function isRefusal(code = ""): boolean {
  return code.startsWith("ACQ.") && code !== "ACQ.SYSTEM_ERROR";
}

function toYuan(fen: number): string {
  return (fen / 100).toFixed(2);
}
