// Stand-ins for Alipay and WeChat Pay on loopback. The codes and field names are real; the paths are not, and
// nothing is signed. On their own: node examples/qr-checkout/fake-providers.js [ALIPAY_PORT WECHAT_PORT]
//
//   POST /create { account, order, notifyUrl }   makes an order and its QR link
//   POST /query  { account, order }              tells its state
//   POST /close  { account, order }              closes it, unless it is paid
//   POST /block  { account }                     refuses that account's new orders from now on
//   POST the QR link { loseCallback }            plays the payer; notifyUrl is then called, unless lost
import { fileURLToPath } from "node:url";
import { listen, post } from "./http.js";

const alipay = {
  created: (link) => [200, { code: "10000", qr_code: link }],
  unpaid: [200, { code: "10000", trade_status: "WAIT_BUYER_PAY" }],
  paid: [200, { code: "10000", trade_status: "TRADE_SUCCESS" }],
  closed: [200, { code: "10000", trade_status: "TRADE_CLOSED" }],
  blocked: [200, { code: "40004", sub_code: "ACQ.SELLER_BEEN_BLOCKED" }],
  duplicate: [200, { code: "40004", sub_code: "ACQ.CONTEXT_INCONSISTENT" }],
  missing: [200, { code: "40004", sub_code: "ACQ.TRADE_NOT_EXIST" }],
};

const wechat = {
  created: (link) => [200, { code_url: link }],
  unpaid: [200, { trade_state: "NOTPAY" }],
  paid: [200, { trade_state: "SUCCESS" }],
  closed: [200, { trade_state: "CLOSED" }],
  blocked: [403, { code: "NO_AUTH" }],
  duplicate: [403, { code: "OUT_TRADE_NO_USED" }],
  missing: [404, { code: "ORDER_NOT_EXIST" }],
};

async function startProvider(answers, port) {
  const orders = new Map();
  const blocked = new Set();

  const server = await listen(port, async ({ pathname, searchParams }, body) => {
    const { account, order } = { ...body, ...Object.fromEntries(searchParams) };
    const key = String(new URLSearchParams({ account, order }));
    const known = orders.get(key);

    if (pathname === "/block") {
      blocked.add(account);
      return [200, {}];
    }
    if (pathname === "/create") {
      if (known) return answers.duplicate;
      if (blocked.has(account)) return answers.blocked;
      orders.set(key, { state: "unpaid", notifyUrl: body.notifyUrl });
      return answers.created(`${server.url}/scan?${key}`);
    }
    if (!known) return answers.missing;
    if (pathname === "/close" && known.state === "unpaid") known.state = "closed";
    if (pathname === "/scan" && known.state === "unpaid") {
      known.state = "paid";
      const callback = { account, order, ...answers.paid[1] };
      if (known.notifyUrl && !body.loseCallback) await post(known.notifyUrl, callback);
    }
    return answers[known.state];
  });
  return server;
}

/** Gives `{ url, close }` for each provider. Port 0 takes any free one. */
export async function startFakeProviders(alipayPort = 0, wechatPort = 0) {
  return { alipay: await startProvider(alipay, alipayPort), wechat: await startProvider(wechat, wechatPort) };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const started = await startFakeProviders(...process.argv.slice(2).map(Number));
  console.log(JSON.stringify({ alipay: started.alipay.url, wechat: started.wechat.url }));
}
