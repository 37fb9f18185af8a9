import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import { axisColour, gridColour } from "./colours.js";

/**
 * The options of one kind of chart. A new object redraws the chart from scratch, so it must keep its identity
 * between renders.
 */
export interface Look extends Pick<uPlot.Options, "scales"> {
  x: uPlot.Axis;
  y: uPlot.Axis;
  series: uPlot.Series[];
}

interface Props {
  label: string;
  look: Look;
  data: uPlot.AlignedData;
  onPoint(index: number | undefined): void;
}

const height = 220;

export function Canvas({ label, look, data, onPoint }: Props): VNode {
  const box = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  useLayoutEffect(() => {
    const element = box.current!;
    const made = new uPlot(
      {
        ...optionsOf(look),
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
  }, [look, onPoint]);
  useLayoutEffect(() => plot.current!.setData(data));
  return <div ref={box} class="plot" role="img" aria-label={label} />;
}

function optionsOf({ scales, x, y, series }: Look): Omit<uPlot.Options, "width"> {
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
    scales,
    axes: [
      { ...axis, size: 30, grid: { show: false }, ...x },
      { ...axis, size: 62, space: 40, grid: { stroke: gridColour, width: 1 }, ...y },
    ],
    series: [{}, ...series.map((one) => ({ points: { show: false }, ...one }))],
  };
}
