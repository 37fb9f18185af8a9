import { limits } from "../limits.js";
import { keyOf } from "../payments/reference.js";
import type { AttemptView, Payment, PaymentView } from "../payments/types.js";
import type { Router } from "../router/types.js";
import { ALL_MERCHANTS, groupByMerchant } from "../table/merchants.js";
import type { Channel } from "../table/types.js";
import type { Gateway, GatewayResult, Order } from "./gateway.js";
import { noteOf } from "./notes.js";
import type { Warnings } from "./warnings.js";

interface KnownTable {
  channels: Map<string, Channel>;
  byMerchant: Map<string, Channel[]>;
  allHaveGateways: boolean;
}

/** The gateway of each channel. A call made through `call` has a timeout, and never throws. */
export class Accounts {
  readonly #router: Router;
  readonly #gateways: Map<string, Gateway>;
  readonly #warnings: Warnings;
  readonly timeoutMs: number;
  #table: KnownTable | undefined;

  constructor(router: Router, gateways: Record<string, Gateway>, timeoutMs: number, warnings: Warnings) {
    this.#router = router;
    this.#gateways = new Map(Object.entries(gateways));
    this.#warnings = warnings;
    this.timeoutMs = timeoutMs;
    router.on("change", this.#forgetTable);
  }

  stop(): void {
    this.#router.off("change", this.#forgetTable);
  }

  gateway(channel: string): Gateway | undefined {
    return this.#gateways.get(channel);
  }

  /** A payment's `channels`, narrowed to those that have a gateway. */
  narrow({ channels, merchant = ALL_MERCHANTS }: Payment): (string | number)[] | undefined {
    const { byMerchant, allHaveGateways } = this.#readTable();
    const hasGateway = (id: string | number): boolean => this.#gateways.has(String(id));
    if (allHaveGateways) return channels;
    if (channels !== undefined) return Array.isArray(channels) ? channels.filter(hasGateway) : channels;
    return [...new Set([merchant, ALL_MERCHANTS])]
      .flatMap((name) => byMerchant.get(name) ?? [])
      .map(({ id }) => id)
      .filter(hasGateway);
  }

  /**
   * Finds the merchant of an order whose record is lost. A reference starts with a hash of the id and the merchant, so
   * each candidate can be tested against it.
   */
  merchantOf(channel: string, paymentId: string, reference: string): string | undefined {
    const { channels, byMerchant } = this.#readTable();
    const named = channels.get(channel)?.merchant;
    const merchants = named?.includes(ALL_MERCHANTS) ? [...byMerchant.keys()] : named;
    return merchants?.find((merchant) => reference.startsWith(keyOf(paymentId, merchant)));
  }

  settingsOf(channel: string): Pick<Order, "meta" | "codes"> {
    const { meta, codes } = this.#readTable().channels.get(channel) ?? {};
    return { meta, codes };
  }

  orderOf(payment: PaymentView, attempt: AttemptView): Order {
    return {
      ...this.settingsOf(attempt.channel),
      reference: attempt.reference,
      paymentId: payment.id,
      merchant: payment.merchant,
      amount: attempt.amount!,
      currency: attempt.currency!,
      subject: noteOf(payment, attempt).subject ?? payment.id,
      expiresAt: Date.parse(attempt.expiresAt),
      providerId: attempt.providerId,
    };
  }

  /** A throw, a timeout or an answer with no outcome is `unknown`. */
  async call<Result extends GatewayResult>(
    channel: string,
    send: (gateway: Gateway) => Result | Promise<Result>,
  ): Promise<Partial<Result> & GatewayResult> {
    let cancelTimer: (() => void) | undefined;
    try {
      const gateway = this.#gateways.get(channel);
      if (!gateway) throw new Error("the checkout has no gateway for it");
      const timeout = new Promise<never>((_resolve, reject) => {
        cancelTimer = this.#router.clock.after(this.timeoutMs, () =>
          reject(new Error(`no answer came in ${this.timeoutMs} ms`)),
        );
      });
      const result = await Promise.race([send(gateway), timeout]);
      return {
        ...result,
        outcome: result.outcome ?? "unknown",
        code: storable(result.code),
        providerId: storable(result.providerId),
      };
    } catch (error) {
      this.#warnings.warn("gateway_failed", `A call to channel ${JSON.stringify(channel)} failed`, error);
      return { outcome: "unknown" } as Partial<Result> & GatewayResult;
    } finally {
      cancelTimer?.();
    }
  }

  #readTable(): KnownTable {
    if (this.#table) return this.#table;
    const { channels } = this.#router.table();
    this.#table = {
      channels: new Map(channels.map((channel) => [channel.id, channel])),
      byMerchant: groupByMerchant(channels, (channel) => channel),
      allHaveGateways: channels.every(({ id }) => this.#gateways.has(id)),
    };
    return this.#table;
  }

  readonly #forgetTable = (): void => {
    this.#table = undefined;
  };
}

/** Cuts a provider's code or id to a length that the router accepts, so that it cannot make a report fail. */
export function storable(text: unknown): string | undefined {
  return String(text ?? "").slice(0, limits.paymentTextLength) || undefined;
}
