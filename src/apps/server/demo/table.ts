import type { Table } from "../../../table/types.js";

/** Four channels, with caps and rebate tiers small enough for a few minutes of simulated payments to show progress. */
export const demoTable: Table = {
  strategy: "quality",
  holdout: "10%",
  timezone: "Asia/Shanghai",
  fallback: "101",
  channels: [
    {
      id: "101",
      name: "Alipay",
      provider: "alipay",
      weight: 4,
      fee: "0.55%",
      rebates: [
        { from: "100000 CNY", rate: "0.03%" },
        { from: "5000000 CNY", rate: "0.05%" },
        { from: "50000000 CNY", rate: "0.08%" },
      ],
    },
    {
      id: "102",
      name: "WeChat Pay",
      provider: "wechat",
      weight: 3,
      fee: "0.6%",
      meta: { mchid: "1900000109" },
      codes: { RULE_LIMIT: "failed" },
      caps: [{ per: "day", amount: "5000000 CNY" }],
      rebates: [{ from: "1000000 CNY", rate: "0.04%" }],
    },
    {
      id: "103",
      name: "UnionPay",
      provider: "unionpay",
      weight: 2,
      fee: "0.5%",
      caps: [{ per: "day", count: 10_000 }],
    },
    {
      id: "104",
      name: "PayPal",
      provider: "paypal",
      weight: 1,
      fee: "2.9%",
      rateLimit: { per: "second", count: 50 },
    },
  ],
  rules: [
    {
      name: "large payments",
      when: { amount: { min: "5000 CNY" } },
      use: [{ 103: 3, 101: 1 }, { 102: 1 }],
    },
  ],
};
