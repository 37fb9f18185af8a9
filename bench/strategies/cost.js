import { createRouter } from "../../dist/index.js";
import { sideBySide, throughput } from "../support/measure.js";

const channels = Array.from({ length: 10 }, (_, id) => ({ id, fee: `${0.4 + id / 20}% + 0.10 USD` }));
const methods = ["card", "wallet", "bank"];
let number = 0;

/** Routes on the memory store, where no round trip hides the strategy. Reports keep it learning, off the clock. */
async function routeCost(router) {
  let ms = 0;
  for (let batch = 0; batch < 20; batch++) {
    const decisions = [];
    const route = async (call) =>
      decisions.push(
        await router.route({
          id: `p${number++}`,
          amount: 100 + ((call * 7_919) % 20_000),
          currency: "USD",
          method: methods[call % 3],
        }),
      );
    ms += 1e6 / (await throughput(route, { calls: 1_000 }));
    for (const [place, { paymentId, attempt }] of decisions.entries()) {
      await router.report({ paymentId, attempt, outcome: place % 10 === 0 ? "declined" : "success" });
    }
  }
  return ms;
}

function pickCost(router) {
  const start = performance.now();
  for (let pick = 0; pick < 2_000_000; pick++) router.pick();
  return performance.now() - start;
}

/** What each call costs under `adaptive`, against `weighted`. */
export async function costs() {
  const open = (strategy) => createRouter({ table: { strategy, channels }, retention: { settledMs: 1_000 } });
  const [weighted, adaptive] = [await open("weighted"), await open("adaptive")];
  const ratio = async (cost) => {
    const figures = await sideBySide({ weighted: () => cost(weighted), adaptive: () => cost(adaptive) }, 15);
    return figures.adaptive / figures.weighted;
  };
  const ratios = { route: await ratio(routeCost), pick: await ratio(pickCost) };
  await Promise.all([weighted.close(), adaptive.close()]);
  return ratios;
}
