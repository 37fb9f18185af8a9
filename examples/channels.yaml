# One account at each of four providers. docs/table.md lists every key.
# `npm start` draws without a payment, so it goes by the weights alone: 4 to 3 to 1, with 103 in maintenance.
# A real payment names its method, and goes only to a channel that accepts it.
fallback: 101 # the last resort, for the payments that it accepts
channels:
  - id: 101
    name: 支付宝
    provider: alipay
    accepts: { method: alipay }
    weight: 4
    fee: 0.55%
  - id: 102
    name: 微信支付
    provider: wechat
    accepts: { method: wechat }
    weight: 3
    fee: 0.6%
  - id: 103
    name: 银联云闪付
    provider: unionpay
    accepts: { method: unionpay }
    weight: 2
    fee: 0.3%
    status: maintenance # never drawn until it is active again
  - id: 104
    name: PayPal
    provider: paypal
    accepts: { method: paypal }
    weight: 1
    fee: 2.9%
