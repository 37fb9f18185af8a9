import { access, constants, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { type Command, InvalidArgumentError } from "commander";
import { hasCode, invalid } from "../../../errors.js";
import { limits } from "../../../limits.js";
import { decodeText, readBytes } from "../../../table/files/file.js";
import { readYaml } from "../../../table/files/yaml.js";
import { reportPage } from "../../simulate/report/page.js";
import { parseScenario, type Scenario } from "../../simulate/scenario.js";
import { simulate } from "../../simulate/simulate.js";
import { addComparisonOptions, type ComparisonFlags, strategiesFrom } from "../comparison-flags.js";
import { type EncodingFlags, encodingOption, examples } from "../options.js";
import { columns } from "../output/columns.js";
import { type OutputFlags, print } from "../output/print.js";
import { progress } from "../output/progress.js";
import { summaryOf } from "../output/simulation.js";
import { paint, plain } from "../output/text.js";

interface Flags extends ComparisonFlags, EncodingFlags, OutputFlags {
  report: string | false;
}

const builtInScenario = new URL("../../../../examples/scenarios/bad-afternoon.yaml", import.meta.url);

export function define(command: Command): void {
  command
    .description(
      "Run each strategy through a scenario, and compare it with an ideal router that knows the true rates.",
    )
    .argument("[scenario]", "a YAML or JSON file (default: a bad afternoon for four channels)");
  addComparisonOptions(command)
    .option("--report <file>", "where to write the charts", htmlFile, "simulation.html")
    .option("--no-report", "write no file")
    .addOption(encodingOption())
    .addHelpText("after", examples("simulate", "simulate outage.yaml --seed 7 --report outage.html"))
    .action(run);
}

function htmlFile(path: string): string {
  // A report replaces what is there, which must never be the scenario.
  if (/\.html?$/i.test(path)) return path;
  throw new InvalidArgumentError("Give a name that ends in .html.");
}

async function run(file: string | undefined, flags: Flags): Promise<void> {
  const { seed, report } = flags;
  const scenario = await loadScenario(file ?? fileURLToPath(builtInScenario), flags.encoding);
  if (report) await access(dirname(report), constants.W_OK);

  const onProgress = progress(flags);
  const simulation = await simulate(scenario, { strategies: strategiesFrom(flags), seed, onProgress });
  const summary = summaryOf(simulation);
  if (report) await writeFile(report, reportPage(simulation, summary));

  print(flags, { ...simulation, report: report || undefined }, () => [
    `${paint("bold", plain(simulation.name ?? file!))}: ${summary.scope}`,
    "",
    ...columns(summary.runs, [
      { title: "Strategy", text: ({ name }) => name },
      ...summary.figures.map((figure) => ({ ...figure, right: true })),
    ]),
    "",
    summary.note,
    ...(report ? [`The charts are in ${plain(report)}.`] : []),
  ]);
}

async function loadScenario(file: string, encoding: string | undefined): Promise<Scenario> {
  const { value } = readYaml(decodeText(await readBytes(file, limits.tableFileBytes), file, encoding), file);
  try {
    return parseScenario(value);
  } catch (error) {
    if (!hasCode(error, "invalid_input") || !error.problems) throw error;
    throw invalid(
      error.code,
      error.problems.map((problem) => ({ file, ...problem })),
    );
  }
}
