import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import type { Metric } from "../service/api.js";
import { finePercent, latency, timeOfDay } from "../words/format.js";
import { words } from "../words/index.js";
import { axisColour, gridColour, lineColours } from "./colours.js";

interface Props {
  times: number[];
  lines: (number | null)[][];
  metric: Metric;
  onPoint(index: number | undefined): void;
}

const height = 220;
const tickStepsMs = [1, 5, 15, 30, 60, 120, 300, 600, 1200, 1800, 3600].map((seconds) => seconds * 1000);

export function Plot({ times, lines, metric, onPoint }: Props): VNode {
  const box = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  useLayoutEffect(() => {
    const element = box.current!;
    const made = new uPlot(
      {
        ...look(metric, lines.length),
        width: element.clientWidth,
        hooks: { setCursor: [({ cursor }) => onPoint(cursor.idx ?? undefined)] },
      },
      undefined,
      element,
    );
    const resizing = new ResizeObserver(() => made.setSize({ width: element.clientWidth, height }));
    resizing.observe(element);
    plot.current = made;
    return () => {
      resizing.disconnect();
      made.destroy();
    };
  }, [metric, lines.length, onPoint]);
  useLayoutEffect(() => plot.current!.setData([times, ...lines]));
  return <div ref={box} class="plot" role="img" aria-label={words.chart.metrics[metric]} />;
}

function look(metric: Metric, lineCount: number): Omit<uPlot.Options, "width"> {
  const isTime = metric === "p95LatencyMs";
  const axis = {
    stroke: axisColour,
    font: `12px ${getComputedStyle(document.body).fontFamily}`,
    ticks: { show: false },
    gap: 8,
  };
  return {
    height,
    ms: 1,
    padding: [10, 28, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false } },
    scales: { y: { range: (_, __, most) => [0, Math.min(most * 1.15 || 1, isTime ? Infinity : 1)] } },
    axes: [
      {
        ...axis,
        size: 30,
        space: 100,
        incrs: tickStepsMs,
        grid: { show: false },
        values: (_, ticks) => ticks.map(timeOfDay),
      },
      {
        ...axis,
        size: 62,
        space: 40,
        grid: { stroke: gridColour, width: 1 },
        values: (_, ticks) => ticks.map(isTime ? latency : finePercent),
      },
    ],
    series: [
      {},
      ...lineColours.slice(0, lineCount).map((stroke) => ({ stroke, width: 2, points: { show: false } })),
    ],
  };
}
