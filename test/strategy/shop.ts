import { onTestFinished } from "vitest";
import { seeded } from "../../src/apps/simulate/seeded.js";
import { createRouter } from "../../src/index.js";
import type { PaymentTraits } from "../../src/payments/types.js";
import type { RouterOptions } from "../../src/router/types.js";
import { memoryStore } from "../../src/stores/memory/store.js";
import { manualClock } from "../../src/testing/index.js";
import { START } from "./support.js";

/** What payers do on a channel. Times to pay are log-normal. */
export interface Payers {
  conversion: number;
  medianSeconds?: number;
}

export const usualPayers: Payers = { conversion: 0.7 };

type ShopOptions = RouterOptions & { routers?: number; observes?: boolean; seed?: number };

interface Traffic {
  seconds: number;
  perSecond: number;
  payers?: (channel: string, payment: PaymentTraits) => Payers;
  payment?: (luck: number) => PaymentTraits;
}

/** A shop that opens QR orders through some routers on one store. Each call goes to any of them. */
export async function shopWith(
  table: object,
  { routers: size = 1, observes = false, seed = 1, ...rest }: ShopOptions = {},
) {
  const clock = manualClock(START);
  const options = {
    table: table as never,
    clock,
    store: memoryStore(),
    secret: "a secret for these tests",
    ...rest,
  };
  const random = seeded(seed);
  const routers = await Promise.all(Array.from({ length: size }, () => createRouter(options)));
  onTestFinished(async () => void (await Promise.all(routers.map((router) => router.close()))));
  const any = () => routers[Math.floor(random() * size)]!;
  const events: { type: string; channel: string; reason?: string; at: number }[] = [];
  const listen = () => {
    for (const type of ["ejected", "recovered"] as const)
      routers[0]!.on(type, (event) => events.push({ type, ...event, at: clock.now() }));
  };
  listen();
  let orders = 0;

  async function open(payment: PaymentTraits) {
    if (observes) {
      const { channel } = any().pick();
      const report = (outcome: "pending" | "success") => any().observe({ channel, outcome });
      return { channel, report };
    }
    const { channel, reference } = await any().route({ ...payment, id: `order-${orders++}` });
    return { channel, report: (outcome: "pending" | "success") => any().report({ reference, outcome }) };
  }

  return {
    clock,
    events,
    get router() {
      return routers[0]!;
    },
    status: (id: string) => routers[0]!.status().channels.find((channel) => channel.id === id)!,

    async restart() {
      for (const [place, router] of routers.entries()) {
        await router.close();
        routers[place] = await createRouter(options);
      }
      listen();
    },

    /** Gives each channel's count of orders. */
    async sell({ seconds, perSecond, payers = () => usualPayers, payment = () => ({}) }: Traffic) {
      const counts: Record<string, number> = {};
      for (let made = 0; made < seconds * perSecond; made++) {
        const traits = payment(random());
        const { channel, report } = await open(traits);
        counts[channel] = (counts[channel] ?? 0) + 1;
        await report("pending");
        const { conversion, medianSeconds = 18 } = payers(channel, traits);
        const normal = Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
        if (random() < conversion)
          clock.after(1_000 * medianSeconds * Math.exp(0.6 * normal), () => report("success"));
        await clock.advance(1_000 / perSecond);
      }
      return counts;
    },
  };
}
