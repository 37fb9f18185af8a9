import { bar } from "./figures.js";
import type { OutputFlags } from "./print.js";

const CELLS = 24;
const CLEAR_LINE = "\r\x1b[K";

/**
 * Shows a long job's progress, from 0 to 1, on stderr. A terminal gets a bar, which is erased at the end. Anything else
 * gets a line for each stage, except under `--json`.
 */
export function progress({ json }: OutputFlags): (done: number, stage: string) => void {
  let lastStage: string | undefined;
  return (done, stage) => {
    const percent = `${Math.floor(done * 100)}%`;
    if (process.stderr.isTTY)
      process.stderr.write(
        CLEAR_LINE + (done < 1 ? `${bar(done, CELLS).padEnd(CELLS, "·")} ${percent} ${stage}` : ""),
      );
    else if (!json && stage !== lastStage) process.stderr.write(`${percent} done: ${stage}\n`);
    lastStage = stage;
  };
}
