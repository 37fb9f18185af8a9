// Prometheus's text format. A client library is built to do the counting too, and takes several times as long.

/** Writes one line. `labels` are made by `label`, with commas between. `suffix` is for a summary's `_sum` and `_count`. */
export type AddSample = (labels: string, value: number, suffix?: string) => void;

/** Samples are written one by one and not collected, since a thousand channels have some twenty thousand. */
export type Samples = (add: AddSample) => void;

export function label(name: string, value: string): string {
  const escaped = /[\\"\n]/.test(value) ? value.replace(/[\\"]/g, "\\$&").replaceAll("\n", "\\n") : value;
  return `${name}="${escaped}"`;
}

export function series(
  type: "counter" | "gauge" | "summary",
  name: string,
  help: string,
  samples: Samples,
): string {
  const lines = [`# HELP ${name} ${help}`, `# TYPE ${name} ${type}`];
  const opening = `${name}{`;
  samples((labels, value, suffix) => {
    lines.push(labels ? `${suffix ? `${name}${suffix}{` : opening}${labels}} ${value}` : `${name} ${value}`);
  });
  lines.push("");
  return lines.join("\n");
}

export function renderMetrics(all: string[]): string {
  return all.join("\n");
}
