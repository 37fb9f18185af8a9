/** Every limit on input. Past one, paydraw refuses at once; docs/limits.md lists them for users. */
export const limits = {
  channels: 5_000,
  rules: 1_000,
  weight: { min: 1e-9, max: 1e15 },
  channelIdLength: 64,
  tableTextLength: 256,
  urlLength: 2_048,
  healthCheckEveryMs: { min: 10, max: 86_400_000 },
  tableValues: 500_000,
  nesting: 20,
  problems: 1_000,

  tableFileBytes: 10 * 2 ** 20,
  yamlAliases: 50_000,
  tableWorkbookBytes: 50 * 2 ** 20,
  logFileBytes: 256 * 2 ** 20,
  logRows: 2 ** 20,
  logWorkbookBytes: 500 * 2 ** 20,
  workbookParts: 10_000,
  sheetColumns: 1_000,
  titleRows: 50,

  paymentIdLength: 256,
  paymentTextLength: 256,
  paymentAttributes: 64,
  attemptsPerPayment: 100,
  paymentsPerPage: 1_000,
  poolNameLength: 128,

  bodyBytes: 2 ** 20,
  requestMs: 30_000,
  tokenLength: { min: 16, max: 512 },
  userNameLength: 100,
  commandDraws: 1_000_000_000,

  listEntries: 10_000_000,

  historyVersions: 1_000,
  events: 1_000,
  outageBacklog: 100_000,
  segments: 128,

  scenarioDays: 366,
  scenarioPayments: 1e9,
  scenarioInFlight: 2_000_000,
  scenarioSegments: 1_000,
  scenarioChanges: 1_000,
} as const;
