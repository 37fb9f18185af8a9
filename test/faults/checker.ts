// Judges a run by what its callers saw. It shares no code with the router.

/** A call may meet the store's 500 ms deadline after a step that was merely slow. */
export const LONGEST_CALL_MS = 1200;

const EXPECTED_ERRORS = [
  "store_unavailable",
  "already_paid",
  "attempts_exhausted",
  "payment_conflict",
  "history_lost",
];
const FREEING = ["failed", "voided", "declined"];

export interface Run {
  /** What the routers printed. */
  events;
  /** The payments in the store, and a router's channel reports, once all was quiet. */
  stored;
  channels;
  /** Routers that were killed, and so may have left calls unanswered. */
  killed: string[];
  /** False where the fault takes from the store what it had acknowledged. The routers must then say so. */
  keptData: boolean;
  /** Some routers had no disk for their backlog, and so had to refuse reports. */
  diskWasFull?: boolean;
}

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const keyOf = ({ paymentId, attempt, channel }) => `${paymentId} attempt ${attempt} on ${channel}`;

/** Every broken promise, in words. */
export function check(run: Run): string[] {
  const answers = new Map(
    run.events.filter(({ type }) => type === "answer").map((answer) => [answer.call, answer]),
  );
  const callsOf = (wanted) =>
    run.events
      .filter(({ type }) => type === wanted)
      .map((call) => ({
        ...call,
        ...answers.get(call.call),
        type: wanted,
        start: call.at,
        end: answers.get(call.call)?.at,
      }));
  const [picks, routes, reports] = ["pick", "route", "report"].map(callsOf);
  const decisions = routes.filter(({ result }) => result);
  const lossNoticedAt = Math.max(
    ...run.events.filter(({ type }) => type === "storeReset").map(({ at }) => at),
  );
  const history = { ...run, picks, routes, reports, decisions, lossNoticedAt };
  return [
    everyCallIsAnswered,
    nothingInMaintenanceIsDrawn,
    everyLossIsAnnounced,
    noReportCountsTwice,
    noReservationPassesACap,
    oneAttemptIsOpenAtATime,
    nothingAcknowledgedIsLost,
  ].flatMap((promise) => [...promise(history)]);
}

function* everyLossIsAnnounced({ keptData, lossNoticedAt }) {
  if (keptData && Number.isFinite(lossNoticedAt)) yield "a loss was announced, though there was none";
  if (!keptData && !Number.isFinite(lossNoticedAt)) yield "the loss was never announced";
}

function* everyCallIsAnswered({ picks, routes, reports, killed, keptData, diskWasFull }) {
  for (const { type, call, router, start, end, error, starvedMs, input } of [
    ...picks,
    ...routes,
    ...reports,
  ]) {
    if (end === undefined && !killed.includes(router)) yield `${type} ${call} was never answered`;
    if (end - start - starvedMs > LONGEST_CALL_MS)
      yield `${type} ${call} hung for ${Math.round(end - start)} ms`;
    const isOfLostRecord =
      !keptData && input?.outcome !== "success" && ["unknown_payment", "invalid_report"].includes(error);
    const hadNoRoom = diskWasFull && error === "store_unavailable";
    if (error && !isOfLostRecord && !hadNoRoom && (type !== "route" || !EXPECTED_ERRORS.includes(error))) {
      yield `${type} ${call} failed with ${error}`;
    }
  }
}

/** No run reopens a channel, so what a router once knew to be in maintenance must stay so. */
function* nothingInMaintenanceIsDrawn({ events, picks, decisions }) {
  const tables = events.filter(({ type }) => type === "table");
  for (const { call, router, start, result } of [...picks, ...decisions]) {
    if (!result || result.repeat) continue;
    if (
      tables.some(
        (table) => table.router === router && table.at < start && table.heldOut.includes(result.channel),
      )
    ) {
      yield `${call} drew ${result.channel}, which was in maintenance`;
    }
  }
}

function* noReportCountsTwice({ events, routes, reports, channels, stored, keptData, lossNoticedAt }) {
  const amounts = new Map(routes.map(({ input }) => [input.id, input.amount]));
  const paid = new Map(
    reports.filter(({ input }) => input.outcome === "success").map(({ input }) => [keyOf(input), input]),
  );
  // Only the router that recorded a success before the loss can know that it has been counted, and only if the store answered.
  const wasCutOff = ({ router, start, end = Infinity }) =>
    events.some(
      (it) => it.type === "degraded" && it.degraded && it.router === router && start <= it.at && it.at <= end,
    );
  const timesPaid = (report) => {
    const copies = reports.filter(
      ({ input }) => input.outcome === "success" && keyOf(input) === keyOf(report),
    );
    const straddlesLoss =
      !keptData &&
      copies[0].start < lossNoticedAt &&
      copies.some((copy) => copy.router !== copies[0].router || wasCutOff(copy));
    return straddlesLoss ? 2 : 1;
  };
  for (const { id, volume } of channels) {
    const counted = volume.CNY ?? 0;
    const reported = sum(
      [...paid.values()]
        .filter(({ channel }) => channel === id)
        .map((report) => amounts.get(report.paymentId) * timesPaid(report)),
    );
    if (counted > reported) yield `${id} counted ${counted} of ${reported} reported`;
    const recorded = sum(
      attemptsOn(id, stored).map(({ outcome, amount }) => (outcome === "success" ? amount : 0)),
    );
    if (keptData && counted !== recorded)
      yield `${id} counted ${counted}, but its records add up to ${recorded}`;
  }
}

/** A reservation certainly stands from when it was handed out until someone sets out to free it. */
function* noReservationPassesACap({ decisions, reports, channels, stored, keptData }) {
  for (const { id, caps } of channels.filter((channel) => channel.caps.length > 0)) {
    const [{ limit, used }] = caps;
    const reserved = decisions.filter(
      ({ result }) => result.channel === id && !result.degraded && !result.repeat,
    );
    const spans = reserved.map(({ result, end }) => ({ from: end, to: freedAt(result, reports) }));
    const most = Math.max(
      ...spans.map(({ from: at }) => spans.filter(({ from, to }) => from <= at && at < to).length),
    );
    if (most > limit) yield `${id} had ${most} reservations against a cap of ${limit}`;
    // A backup brings back reservations that have since been freed, and whose room other payments have taken.
    const isReserved = (one) => one.reservedUntil && (keptData || freedAt(one, reports) === Infinity);
    const recorded = attemptsOn(id, stored).filter(
      (one) => isReserved(one) || one.outcome === "success",
    ).length;
    // After a loss, the cap also counts what the lost records had used.
    if (keptData ? used !== recorded : used < recorded)
      yield `${id} has used ${used} of its cap, but its records add up to ${recorded}`;
    const paid = reports.filter(
      ({ input, result }) => result && input.channel === id && input.outcome === "success",
    );
    const { size } = new Set(paid.map(({ input }) => keyOf(input)));
    if (used < size) yield `${id} has used ${used} of its cap, but ${size} were paid`;
  }
}

function* oneAttemptIsOpenAtATime({ decisions, reports, stored }) {
  const byPayment = new Map();
  for (const decision of decisions.toSorted((a, b) => a.end - b.end)) {
    const { result, end } = decision;
    const earlier = byPayment.get(result.paymentId) ?? [];
    for (const other of earlier) {
      const isSame = keyOf(other) === keyOf(result);
      if (isSame && !other.repeat && !result.repeat) yield `${keyOf(result)} was handed out as new twice`;
      const lower = other.attempt <= result.attempt ? other : result;
      if (!isSame && freedAt(lower, reports) > end) yield `${keyOf(result)} was open beside ${keyOf(other)}`;
    }
    byPayment.set(result.paymentId, [...earlier, result]);
  }
  for (const { id, attempts } of stored) {
    if (attempts.filter(({ open }) => open).length > 1) yield `${id} is stored with two open attempts`;
  }
}

/** An announced loss may take what the store had until then. What still waited for the store must last even so. */
function* nothingAcknowledgedIsLost({ events, decisions, reports, stored, lossNoticedAt }) {
  const records = new Map(stored.map(({ id, attempts }) => [id, attempts]));
  const recordOf = ({ paymentId, attempt, channel }) =>
    records.get(paymentId)?.find((record) => record.attempt === attempt && record.channel === channel);
  const hadStoreAgain = ({ router, start }) =>
    events.some(
      (it) =>
        it.type === "degraded" &&
        !it.degraded &&
        it.router === router &&
        start < it.at &&
        it.at < lossNoticedAt,
    );
  const mustLast = (call) =>
    call.result && (call.start > lossNoticedAt || (call.result.degraded && !hadStoreAgain(call)));
  for (const { result } of decisions.filter(mustLast)) {
    if (!recordOf(result)) yield `${keyOf(result)} is not in the store`;
  }
  for (const { input } of reports.filter(mustLast)) {
    if (input.outcome === "success" && recordOf(input)?.outcome !== "success")
      yield `the success of ${keyOf(input)} is lost`;
  }
}

function freedAt(decision, reports) {
  const frees = ({ input }) =>
    input.paymentId === decision.paymentId &&
    input.attempt === decision.attempt &&
    FREEING.includes(input.outcome);
  return Math.min(...reports.filter(frees).map(({ start }) => start));
}

function attemptsOn(channel, stored) {
  return stored
    .flatMap(({ id, attempts }) => attempts.map((attempt) => ({ ...attempt, paymentId: id })))
    .filter((attempt) => attempt.channel === channel);
}
