import type { Arm, HoldoutResult, Interval } from "../../../payments/reporting/types.js";
import type { Table } from "../../../table/types.js";
import { columns } from "./columns.js";
import { counted, money, percent } from "./figures.js";

interface Gain {
  title: string;
  interval: Interval | undefined;
  shown(value: number): string;
}

export function holdoutLines(result: HoldoutResult, table: Table): string[] {
  const { from, to, strategy, holdout, paidRate, currencies } = result;
  if (strategy.orders + holdout.orders === 0) {
    const advice = table.holdout ? "" : " To measure the strategy, add `holdout: 5%` to the table.";
    return [`No order was routed under a holdout from ${from} to ${to}.${advice}`];
  }
  const arm = (name: string, { orders, paid }: Arm): string =>
    `${name} routed ${counted(orders, "order")}${orders > 0 ? `, and ${percent(paid / orders)} were paid` : ""}.`;
  const opening = [
    `From ${from} to ${to}:`,
    arm("The strategy", strategy),
    arm("The table's weights", holdout),
    "",
  ];
  if (result.tooEarly) return [...opening, "It is too early to tell what the strategy has gained."];

  const gains: Gain[] = [
    { title: "Paid rate", interval: paidRate, shown: (rate) => `${(rate * 100).toFixed(2)} points` },
    ...currencies.flatMap(({ currency, ...gain }) => {
      const shown = (amount: number): string => money(amount, currency);
      return [
        { title: `Fees saved in ${currency}`, interval: gain.fees, shown },
        { title: `Money in ${currency}`, interval: gain.money, shown },
      ];
    }),
  ];
  const signed = ({ shown }: Gain, value: number): string => (value > 0 ? "+" : "") + shown(value);
  return [
    ...opening,
    ...columns(gains, [
      { title: "", text: ({ title }) => title },
      { title: "Gain", text: (gain) => gain.interval && signed(gain, gain.interval.estimate), right: true },
      {
        title: "95% interval",
        text: (gain) =>
          gain.interval && `${signed(gain, gain.interval.low)} to ${signed(gain, gain.interval.high)}`,
      },
      { title: "The strategy is", text: ({ interval }) => verdictOn(interval) },
    ]),
    "",
    `Money is the table's margin of ${table.margin ?? "100%"} on the extra amount paid, less the extra fees.`,
  ];
}

function verdictOn(interval: Interval | undefined): string {
  if (!interval) return "too early to tell";
  return interval.low > 0 ? "better" : interval.high < 0 ? "worse" : "not shown to differ";
}
