# A table that uses every key but `merchant`. docs/table.md explains each.
strategy: adaptive
timezone: Asia/Shanghai
fallback: 101
margin: 30%
holdout: 5%
otherwise: any

channels:
  - id: 101
    name: 支付宝
    provider: alipay
    weight: 4
    fee: 0.55%
    status: active
    accepts:
      method: [alipay]
      amount: { min: 0.01 CNY, max: 50000 CNY }
    caps:
      - { per: day, amount: 1000000 CNY }
      - { per: day, count: 5000 }
    rebates:
      - { from: 5000000 CNY, rate: 0.05% }
      - { from: 20000000 CNY, rate: 0.08% }
    share: { min: 5%, max: 80% }
    healthCheck: { url: "http://127.0.0.1:9001/health", every: 5s }

  - id: 102
    name: 微信支付
    provider: wechat
    meta: { mchid: "1900000109" }
    rateLimit: { per: second, count: 100 }
    codes: { TRADE_ERROR: rejected }
    weight: 3
    fee: 0.6%
    accepts: { method: [wechat], currency: [CNY] }
    maintenance:
      - { from: 2027-02-01T01:00, to: 2027-02-01T03:00 }

  - id: 103
    name: 银联云闪付
    provider: unionpay
    weight: 2
    fee: 0.3%
    accepts: { method: [unionpay, alipay, wechat], currency: [CNY] }
    hours: 08:00-02:00
    caps:
      - { per: month, amount: 30000000 CNY }

  - id: 104
    name: PayPal
    provider: paypal
    weight: 1
    fee: 2.9% + 0.30 USD
    accepts:
      method: [paypal, card]
      country: [US, GB, DE]
      amount:
        - { max: 10000 USD }
        - { max: 8000 EUR }

rules:
  - name: large payments
    when:
      amount: { min: 5000 CNY }
      attributes: { plan: [pro] }
    use:
      - { 102: 3, 101: 1 }
      - { 103: 1 }
