import type { VNode } from "preact";
import type { CapStatus } from "../../src/router/types.js";
import type { RebateStatus } from "../../src/strategies/strategy.js";
import { useLive } from "../live/context.js";
import { Bar } from "../ui/bar.js";
import { figure, finePercent, mainUnits, shortMoney } from "../words/format.js";
import { words } from "../words/index.js";

interface Props {
  label: string;
  used: number;
  limit: number | undefined;
  unit: string;
  write(value: number): string;
  colour: string | undefined;
  note?: string;
}

/** How much of a cap or a rebate tier is used. The store does the counting, so without it that is unknown. */
function Usage({ label, used, limit, unit, write, colour, note }: Props): VNode {
  const { degraded } = useLive().fleet.status;
  const small = degraded ? used > 0 && words.channels.lastSeen(write(used)) : note;
  return (
    <div class="gauge thin">
      <span>{label}</span>
      <span>
        {degraded ? words.channels.unknown : write(used)} {limit !== undefined && `/ ${write(limit)}`} {unit}
      </span>
      {!degraded && <Bar value={limit === undefined ? 1 : used / limit} colour={colour} />}
      {small && <small>{small}</small>}
    </div>
  );
}

const nearlyFull = 0.9;

export function CapProgress({ cap: { per, currency, used, limit } }: { cap: CapStatus }): VNode {
  return (
    <Usage
      label={words.channels.capPer[per]}
      used={used}
      limit={limit}
      unit={currency ?? words.channels.payments}
      write={(value) => (currency ? mainUnits(value, currency) : figure(value))}
      colour={used / limit >= nearlyFull ? "var(--warn)" : undefined}
    />
  );
}

export function RebateProgress({ rebate }: { rebate: RebateStatus }): VNode {
  const { currency, volume, forecast, rate, next } = rebate;
  const { rebateNext, rebateReached } = words.channels;
  return (
    <Usage
      label={next ? rebateNext(finePercent(next.rate)) : rebateReached(finePercent(rate))}
      used={volume}
      limit={next?.from}
      unit={currency}
      write={(amount) => mainUnits(amount, currency)}
      colour="var(--good)"
      note={next && words.channels.forecast(shortMoney(forecast, currency), next.reachable)}
    />
  );
}
