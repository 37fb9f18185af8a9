channels:
  - { id: alipay-main, provider: alipay, fee: 0.55%, accepts: { method: [alipay] } }
  - { id: alipay-spare, provider: alipay, fee: 0.60%, accepts: { method: [alipay] } }
  - { id: wechat, provider: wechat, fee: 0.60%, accepts: { method: [wechat] } }
rules:
  - name: the spare account only when the main one fails
    when: { method: [alipay] }
    use: [{ alipay-main: 1 }, { alipay-spare: 1 }]
