# Channels are drawn in proportion to their weights. docs/table.md lists every key.
fallback: 101 # used when nothing else can be drawn
channels:
  - id: 101
    name: 支付宝
    provider: alipay
    weight: 4
    fee: 0.55%
  - id: 102
    name: 微信支付
    provider: wechat
    weight: 3
    fee: 0.6%
  - id: 103
    name: 银联云闪付
    provider: unionpay
    weight: 2
    fee: 0.3%
    status: maintenance # never drawn until it is active again
  - id: 104
    name: PayPal
    provider: paypal
    weight: 1
    fee: 2.9%
