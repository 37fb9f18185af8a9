type Labels = Record<string, string>;

export interface Series {
  name: string;
  help: string;
  /** A summary's points are its samples, from which percentiles are worked out. */
  type: "counter" | "gauge" | "summary";
  points: [labels: Labels, value: number][];
}

/** The only module that knows prom-client, which is loaded when metrics are first read. */
export async function renderMetrics(all: Series[]): Promise<string> {
  const { Counter, Gauge, Registry, Summary } = await import("prom-client");
  const registry = new Registry();
  for (const { name, help, type, points } of all) {
    const config = { name, help, labelNames: Object.keys(points[0]?.[0] ?? {}), registers: [registry] };
    if (type === "summary") {
      const summary = new Summary({ ...config, percentiles: [0.5, 0.95, 0.99] });
      for (const [labels, value] of points) summary.observe(labels, value);
    } else {
      const metric = type === "counter" ? new Counter(config) : new Gauge(config);
      for (const [labels, value] of points) metric.inc(labels, value);
    }
  }
  return registry.metrics();
}
