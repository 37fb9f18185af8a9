/** Every limit on input. Past one, paydraw refuses at once; docs/limits.md lists them for users. */
export const limits = {
  channels: 5_000,
  rules: 1_000,
  weight: { min: 1e-9, max: 1e15 },
  channelIdLength: 64,

  paymentIdLength: 256,
  paymentTextLength: 256,
  paymentAttributes: 64,
  attemptsPerPayment: 100,

  historyVersions: 1_000,
  events: 1_000,
  outageBacklog: 100_000,
} as const;
