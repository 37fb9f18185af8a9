import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import uPlot from "uplot";
import { type Days, dayName, HOUR_MS, startOfDay } from "../../src/table/calendar.js";
import { Canvas, type Look } from "../chart/canvas.js";
import { lineColours } from "../chart/colours.js";
import { Legend } from "../chart/legend.js";
import { useLive } from "../live/context.js";
import { Card } from "../ui/card.js";
import { Empty } from "../ui/empty.js";
import { amountIn, dayRange, hourIn, shortDay, shortMoney } from "../words/format.js";
import { words } from "../words/index.js";
import { sumsBy } from "./figures.js";
import { endOf } from "./period.js";
import type { TotalsProps } from "./totals.js";

/** One bar. `key` is the `day` or the `hour` of its rows. */
interface Slot {
  key: string;
  label: string;
}

/** The amount paid by the day or the hour, stacked by channel. The smallest channels share the last colour. */
export function TakingsChart({ figures: { days, hours }, period, currency }: TotalsProps): VNode {
  const { fleet, nameOf } = useLive();
  const { timezone = "UTC" } = fleet.table;
  const [pointedAt, setPointedAt] = useState<number>();
  const isOneDay = period.first === period.last;
  const slots = useMemo(
    () => (hours ? hourSlots(period.first, timezone) : daySlots(period)),
    [!hours, period.first, period.last, timezone],
  );

  const ranked = [...sumsBy(days, ({ channel }) => channel).keys()];
  const largest = ranked.length > lineColours.length ? ranked.slice(0, lineColours.length - 1) : ranked;
  // In the table's order, a channel keeps its colour from one period to the next.
  const placeOf = (id: string): number => fleet.table.channels.findIndex((channel) => channel.id === id);
  const named = largest.toSorted((a, b) => placeOf(a) - placeOf(b));
  const names = named.map((id) => nameOf(id, endOf(period, timezone)));
  if (named.length < ranked.length) names.push(words.others(ranked.length - named.length));
  const layers = names.map(() => slots.map(() => 0));
  for (const row of hours ?? days) {
    const place = slots.findIndex(({ key }) => key === ("hour" in row ? row.hour : row.day));
    const layer = layers.at(named.indexOf(row.channel))!;
    if (place >= 0) layer[place]! += row.amount;
  }
  // Each bar reaches the top of its layer, and the tallest is drawn first.
  const tops = layers.map((_, count) =>
    slots.map((_, place) => sum(layers.slice(0, count + 1).map((layer) => layer[place]!))),
  );
  const look = useMemo(() => lookOf(slots, names.length, currency), [slots, names.length, currency]);
  const entries = names.map((name, place) => ({
    name,
    figure: amountIn(layers[place]![pointedAt ?? -1] ?? sum(layers[place]!), currency),
  }));
  const { money } = words;
  return (
    <Card title={money.chart} aside={<small>{dayRange(period)}</small>}>
      <div class="chart">
        {isOneDay && !hours && <small>{money.noHours}</small>}
        {sum(layers.flat()) === 0 ? (
          <Empty title={words.chart.empty} />
        ) : (
          <>
            <Canvas
              label={money.chart}
              look={look}
              data={[[...slots.keys()], ...tops.reverse()]}
              onPoint={setPointedAt}
            />
            <Legend entries={entries} pointed={slots[pointedAt ?? -1]?.label} />
          </>
        )}
      </div>
    </Card>
  );
}

const sum = (values: number[]): number => values.reduce((all, value) => all + value, 0);

function daySlots({ first, last }: Days): Slot[] {
  return Array.from({ length: last - first + 1 }, (_, n) => ({
    key: dayName(first + n),
    label: shortDay(first + n),
  }));
}

/** Hours are counted by UTC, so in some zones a day begins in the middle of one. */
function hourSlots(day: number, timezone: string): Slot[] {
  const first = Math.floor(startOfDay(day, timezone) / HOUR_MS);
  const end = Math.ceil(startOfDay(day + 1, timezone) / HOUR_MS);
  return Array.from({ length: end - first }, (_, n) => {
    const start = new Date((first + n) * HOUR_MS);
    return { key: start.toISOString(), label: hourIn(start, timezone) };
  });
}

function lookOf(slots: Slot[], layerCount: number, currency: string): Look {
  const paths = uPlot.paths.bars!({ size: [0.7, 72] });
  return {
    scales: {
      x: { time: false, range: [-0.5, slots.length - 0.5] },
      y: { range: (_, __, most) => [0, most * 1.1 || 1] },
    },
    x: {
      space: 56,
      incrs: [1, 2, 3, 4, 6, 8, 12],
      values: (_, ticks) => ticks.map((place) => slots[place]?.label ?? ""),
    },
    y: { values: (_, ticks) => ticks.map((amount) => shortMoney(amount, currency)) },
    series: lineColours
      .slice(0, layerCount)
      .reverse()
      .map((fill) => ({ fill, width: 0, paths })),
  };
}
