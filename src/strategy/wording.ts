import type { Factor } from "./strategy.js";

export const percent = (fraction: number): string => `${(fraction * 100).toFixed(2)}%`;

/** The factors that take a weight through these stages. A stage with nothing to say and no effect is left out. */
export function stepsBetween(
  base: number,
  stages: [name: string, weight: number, detail?: string][],
): Factor[] {
  return stages.flatMap(([name, weight, detail], at) => {
    const value = weight / (stages[at - 1]?.[1] ?? base);
    return detail === undefined && value === 1 ? [] : { name, value, detail };
  });
}
