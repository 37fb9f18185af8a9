# A month of wallet and card payments, busier by day. One rebate is worth a detour, and one is out of reach.
name: A month with rebates
table:
  timezone: Asia/Shanghai
  margin: 20%
  channels:
    - { id: main, weight: 3, fee: 0.6% }
    - { id: partner, weight: 1, fee: 0.65%, rebates: [{ from: 8000000 CNY, rate: 0.3% }] }
    - { id: giant, weight: 1, fee: 0.7%, rebates: [{ from: 90000000 CNY, rate: 0.4% }] }
start: 2027-03-01T00:00
duration: 31d
traffic:
  rate: 1/min
  changes:
    - { at: 7h, over: 3h, for: 14h, every: 1d, rate: 8/min }
  segments:
    - { weight: 3, method: wallet, amount: 60 CNY }
    - { weight: 1, method: card, amount: 400 CNY }
channels:
  main: { success: 95%, late: 20s }
  partner: { success: 95%, late: 20s }
  giant:
    success: 94%
    late: 20s
    changes:
      - { when: { method: card }, success: 85% }
