const METHODS = ["alipay", "wechat", "card", "unionpay", "paypal"];
const COUNTRIES = ["CN", "US", "DE", "GB", "JP", "SG", "HK", "FR", "BR", "IN", "AU", "CA"];
const CURRENCIES = ["CNY", "USD", "EUR"];
const PLANS = ["free", "basic", "pro", "team"];

/** Whole numbers below a bound, the same on every run. */
function dice(seed) {
  let state = seed;
  return (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}

/** Uneven weights that add up to 100,000, with no common divisor. */
export function plainTable(size, channel = {}) {
  const unit = Math.floor(100_000 / size / 4);
  const channels = Array.from({ length: size }, (_, n) => ({
    id: String(101 + n),
    weight: unit * (1 + (n % 5)) + 1,
    ...channel,
  }));
  channels[0].weight += 100_000 - channels.reduce((sum, { weight }) => sum + weight, 0);
  return { timezone: "Asia/Shanghai", channels };
}

/** Channels that each take some payments, and narrow rules with two tiers, so that payments reach deep into the list. */
export function ruledTable(size, ruleCount) {
  const roll = dice(1);
  const some = (values, count) => [
    ...new Set(Array.from({ length: count }, () => values[roll(values.length)])),
  ];
  const table = plainTable(size);
  const ids = table.channels.map(({ id }) => id);
  for (const [n, channel] of table.channels.slice(1).entries()) {
    channel.accepts = { method: some(METHODS, 2) };
    if (n % 2 === 0) channel.accepts.country = some(COUNTRIES, 8);
    if (n % 3 === 0)
      channel.accepts.amount = CURRENCIES.map((currency) => ({ max: `${500 + roll(5000)} ${currency}` }));
  }
  const tier = (count) => Object.fromEntries(some(ids, count).map((id) => [id, 1 + roll(9)]));
  const rules = Array.from({ length: ruleCount }, (_, n) => ({
    when: {
      method: some(METHODS, 1),
      country: some(COUNTRIES, 2),
      ...(n % 2
        ? { attributes: { plan: some(PLANS, 1) } }
        : { amount: { min: `${roll(4000)} ${CURRENCIES[roll(3)]}` } }),
    },
    use: [tier(8), tier(8)],
  }));
  return { ...table, fallback: ids[0], rules };
}

export function variedPayments(count) {
  const roll = dice(2);
  return Array.from({ length: count }, (_, n) => ({
    id: `order-${n}`,
    amount: 1 + roll(600_000),
    currency: CURRENCIES[roll(3)],
    method: METHODS[roll(5)],
    country: COUNTRIES[roll(12)],
    attributes: { plan: PLANS[roll(4)] },
  }));
}
