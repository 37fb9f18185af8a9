import type { ComponentChildren, VNode } from "preact";
import { type Days, daysOf } from "../../src/table/calendar.js";
import { useLive } from "../live/context.js";
import { Card } from "../ui/card.js";
import { ColumnHeads } from "../ui/column-heads.js";
import { useShowMore } from "../ui/use-show-more.js";
import { amountIn, dayRange, figure, finePercent, monthOf } from "../words/format.js";
import { words } from "../words/index.js";
import { type Figures, type Sums, sumOf, sumsBy } from "./figures.js";
import { endOf } from "./period.js";
import { Tiles } from "./tiles.js";

export interface TotalsProps {
  /** In one currency. */
  figures: Figures;
  period: Days;
  currency: string;
}

const { money } = words;

export function TotalTiles({ figures: { days, month }, period, currency }: TotalsProps): VNode {
  const { paid, amount, refunded, fee } = sumOf(days);
  const rebate = month.reduce((all, row) => all + row.rebate, 0);
  const write = (value: number): string => `${amountIn(value, currency)} ${currency}`;
  const part = (value: number): string | undefined =>
    amount > 0 ? money.ofAmount(finePercent(value / amount)) : undefined;
  return (
    <section class="card" aria-label={money.totals}>
      <Tiles
        tiles={[
          { label: money.amount, value: write(amount), note: money.payments(paid) },
          { label: money.refunded, value: write(refunded), note: part(refunded) },
          { label: money.fees, value: write(fee), note: part(fee) },
          { label: money.rebates(monthOf(period.last)), value: write(rebate), note: money.rebateNote },
        ]}
      />
    </section>
  );
}

export function TotalsCards({ figures: { days, month }, period, currency }: TotalsProps): VNode {
  const { fleet, nameOf } = useLive();
  const rebates = new Map(month.map(({ channel, rebate }) => [channel, rebate]));
  const byChannel = sumsBy(days, ({ channel }) => channel);
  // A channel that was idle in these days may still have earned a rebate in their month.
  for (const [channel, rebate] of rebates)
    if (rebate > 0 && !byChannel.has(channel)) byChannel.set(channel, sumOf([]));
  const [channels, moreChannels] = useShowMore([...byChannel], 15);
  const [rows, moreRows] = useShowMore(
    days.toSorted((a, b) => b.day.localeCompare(a.day)),
    15,
  );
  const nameIn = (channel: string, span: Days): string => nameOf(channel, endOf(span, fleet.table.timezone));
  const heads = [money.attempts, money.paid, money.amount, money.refunded, money.fees];
  const rebateHead = money.rebates(monthOf(period.last));
  const aside = <small>{currency}</small>;
  return (
    <>
      <Card title={money.byChannel} aside={aside}>
        <table class="figures">
          <ColumnHeads labels={[words.channel, ...heads, rebateHead]} />
          <tbody>
            {channels.map(([channel, sums]) => (
              <Row key={channel} title={nameIn(channel, period)} sums={sums} currency={currency}>
                <td data-label={rebateHead}>{amountIn(rebates.get(channel) ?? 0, currency)}</td>
              </Row>
            ))}
          </tbody>
        </table>
        {moreChannels}
      </Card>
      {period.first < period.last && (
        <Card title={money.byDay} aside={aside}>
          <table class="figures">
            <ColumnHeads labels={[money.dayAndChannel, ...heads]} />
            <tbody>
              {rows.map((row) => (
                <Row
                  key={`${row.day} ${row.channel}`}
                  title={`${dayRange(daysOf(row.day)!)} · ${nameIn(row.channel, daysOf(row.day)!)}`}
                  sums={row}
                  currency={currency}
                />
              ))}
            </tbody>
          </table>
          {moreRows}
        </Card>
      )}
    </>
  );
}

interface RowProps {
  title: string;
  sums: Sums;
  currency: string;
  children?: ComponentChildren;
}

function Row({ title, sums, currency, children }: RowProps): VNode {
  return (
    <tr>
      <th scope="row">
        <bdi>{title}</bdi>
      </th>
      <td data-label={money.attempts}>{figure(sums.attempts)}</td>
      <td data-label={money.paid}>{figure(sums.paid)}</td>
      <td data-label={money.amount}>{amountIn(sums.amount, currency)}</td>
      <td data-label={money.refunded}>{amountIn(sums.refunded, currency)}</td>
      <td data-label={money.fees}>{amountIn(sums.fee, currency)}</td>
      {children}
    </tr>
  );
}
