import type { VNode } from "preact";
import type { ChannelReport } from "../../src/router/types.js";
import type { Metric, SeriesPoint } from "../service/api.js";
import { latency, percent, timeOfDay } from "../words/format.js";
import { lineColours } from "./colours.js";

interface Props {
  channels: ChannelReport[];
  metric: Metric;
  /** Under the pointer. Without one, the legend gives the figures of now. */
  point: SeriesPoint | undefined;
}

export function Legend({ channels, metric, point }: Props): VNode {
  const write = metric === "p95LatencyMs" ? latency : percent;
  return (
    <ul class="legend">
      {channels.map((channel, place) => (
        <li key={channel.id}>
          <span class="swatch" style={{ background: lineColours[place] }} />
          <bdi>{channel.name}</bdi>
          <b>{write((point ? point.channels[channel.id] : channel)?.[metric])}</b>
        </li>
      ))}
      {point && <li class="pointed">{timeOfDay(point.at)}</li>}
    </ul>
  );
}
