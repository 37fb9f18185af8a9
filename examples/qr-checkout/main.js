// Four orders through a QR checkout. Run: node examples/qr-checkout/main.js
import { fileURLToPath } from "node:url";
import { createRouter, loadTable } from "paydraw";
import { Checkout } from "./checkout.js";
import { startFakeProviders } from "./fake-providers.js";
import { listen, post } from "./http.js";

const table = await loadTable(fileURLToPath(new URL("channels.yaml", import.meta.url)));
const router = await createRouter({ table });
const providers = await startFakeProviders();
const callbacks = await listen(0, async (_url, body) => {
  await checkout.notified(body);
  return [200, {}];
});
const checkout = new Checkout({ router, providers, notifyUrl: callbacks.url });

const order = (id, method) => ({ id, method, amount: 1999, currency: "CNY" });
/** The payer scans a QR code and pays. */
const scan = post;

async function show(id) {
  const { state, attempts } = await router.payment(id);
  const story = attempts.map(({ channel, outcome }) => `${channel} ${outcome}`).join(", then ");
  console.log(`  ${id} is ${state}: ${story}\n`);
}

console.log("Callback: the payer scans, and the provider calls back.");
await scan(await checkout.start(order("order-1", "wechat")));
await show("order-1");

console.log("Query: the callback is lost, so the shop asks.");
const link = await checkout.start(order("order-2", "alipay"));
await checkout.query("order-2");
await scan(link, { loseCallback: true });
await checkout.query("order-2");
await show("order-2");

console.log("Switch of wallet: the Alipay code must be dead before WeChat's is shown.");
await checkout.start(order("order-3", "alipay"));
await checkout.start(order("order-3", "wechat")).catch(({ code }) => console.log(`  too soon: ${code}`));
console.log(`  after the void: ${await checkout.void("order-3")}`);
await scan(await checkout.start(order("order-3", "wechat")));
await show("order-3");

console.log("Failover: Alipay blocks the main account, and the payer never notices.");
await post(`${providers.alipay.url}/block`, { account: "alipay-main" });
await scan(await checkout.start(order("order-4", "alipay")));
await show("order-4");

for (const running of [callbacks, providers.alipay, providers.wechat, router]) await running.close();
