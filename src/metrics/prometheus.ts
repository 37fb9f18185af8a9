import type { Metric } from "prom-client";

/** `suffix` is for a summary's `_sum` and `_count`. */
export type Point = [labels: Record<string, string>, value: number, suffix?: string];

export interface Series {
  name: string;
  help: string;
  type: "counter" | "gauge" | "summary";
  points: Point[];
}

/** The only module that knows prom-client, which is loaded when metrics are first read. */
export async function renderMetrics(all: Series[]): Promise<string> {
  const { Registry } = await import("prom-client");
  const registry = new Registry();
  for (const { name, help, type, points } of all) {
    const values = points.map(([labels, value, suffix = ""]) => ({
      labels,
      value,
      metricName: name + suffix,
    }));
    // The figures are already counted, so the registry needs only a metric's `get`.
    registry.registerMetric({ name, get: async () => ({ name, help, type, values }) } as unknown as Metric);
  }
  return registry.metrics();
}
