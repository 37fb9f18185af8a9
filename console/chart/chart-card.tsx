import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ShownChannel } from "../../src/apps/server/as-shown.js";
import { ownerOf } from "../../src/table/merchants.js";
import { labelOf } from "../live/names.js";
import { usePolling } from "../live/use-polling.js";
import type { Metric } from "../service/api.js";
import { useChoice } from "../shell/route.js";
import { Card } from "../ui/card.js";
import { Empty } from "../ui/empty.js";
import { ErrorNotice } from "../ui/error-notice.js";
import { Loading } from "../ui/loading.js";
import { Tabs } from "../ui/tabs.js";
import { latency, percent, timeOfDay } from "../words/format.js";
import { words } from "../words/index.js";
import { lineColours } from "./colours.js";
import { Legend } from "./legend.js";
import { Plot } from "./plot.js";
import { lastOf, readSeries, spansMs, withGaps } from "./series.js";

export function ChartCard({ channels }: { channels: ShownChannel[] }): VNode {
  const { value: series, error } = usePolling(readSeries);
  const [metric, setMetric] = useChoice("chart", Object.keys(words.chart.metrics) as Metric[]);
  const [span, setSpan] = useChoice("span", ["minutes", "hour"]);
  const [pointedAt, setPointedAt] = useState<number>();
  const { chart } = words;

  const charted = channels.slice(0, lineColours.length);
  const points = withGaps(lastOf(series ?? [], spansMs[span]));
  const lines = charted.map(({ id }) => points.map((point) => point.channels[id]?.[metric] ?? null));
  const hasData = lines.some((line) => line.filter((value) => value !== null).length > 1);
  const isUnknown =
    metric === "actualShare" && channels.some((one) => one.merchant && ownerOf(one) === undefined);
  const point = points[pointedAt ?? -1];
  const write = metric === "p95LatencyMs" ? latency : percent;
  const entries = charted.map((channel) => ({
    name: labelOf(channel),
    figure: write((point ? point.channels[channel.id] : channel)?.[metric]),
  }));
  const controls = (
    <div class="row">
      <Tabs label={chart.metric} value={metric} labels={chart.metrics} onChange={setMetric} />
      <Tabs label={chart.span} value={span} labels={chart.spans} onChange={setSpan} />
    </div>
  );
  return (
    <Card title={chart.title} aside={controls}>
      <div class="chart">
        {!series && (error ? <ErrorNotice error={error} /> : <Loading />)}
        {series && !hasData && (
          <Empty title={chart.empty} text={isUnknown ? chart.sharedText : chart.emptyText} />
        )}
        {hasData && (
          <>
            <Plot times={points.map(({ at }) => at)} lines={lines} metric={metric} onPoint={setPointedAt} />
            <Legend entries={entries} pointed={point && timeOfDay(point.at)} />
          </>
        )}
        {channels.length > charted.length && <small>{chart.firstOnly(charted.length)}</small>}
      </div>
    </Card>
  );
}
