import type { VNode } from "preact";
import type { CapStatus } from "../../src/router/types.js";
import { Bar } from "../ui/bar.js";
import { figure, money, shortFigure, shortMoney } from "../words/format.js";
import { words } from "../words/index.js";

const nearlyFull = 0.9;

export function CapProgress({ cap: { per, currency, used, limit } }: { cap: CapStatus }): VNode {
  const both = (write: (value: number) => string): string => `${write(used)} / ${write(limit)}`;
  const short = both((value) => (currency ? shortMoney(value, currency) : shortFigure(value)));
  const exact = both((value) => (currency ? money(value, currency) : figure(value)));
  return (
    <div class="gauge thin" title={exact}>
      <span>{words.channels.capPer[per]}</span>
      <span>
        {short} {currency ?? words.channels.payments}
      </span>
      <Bar value={used / limit} colour={used / limit >= nearlyFull ? "var(--warn)" : undefined} />
    </div>
  );
}
