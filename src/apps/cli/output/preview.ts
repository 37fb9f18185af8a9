import type { Preview } from "../../../router/types.js";
import { sharesByMethod } from "../../shares-by-method.js";
import { changeLines } from "./changes.js";
import { barColumn, channelColumns, percentColumn } from "./channels.js";
import { columns } from "./columns.js";
import { counted, points } from "./figures.js";
import { paint, plain } from "./text.js";

/** A longer table shows only the channels that the change touches. */
const SHORT_TABLE = 20;

/** The changes, the shares before and after, and any warnings. Each part ends with an empty line. */
export function previewLines({ changes, shares, reopens, fixesWeights }: Preview): string[] {
  const cautions = [
    reopens.length > 0 &&
      `This reopens ${plain(reopens.join(", "))}, which someone had put in maintenance or disabled.`,
    fixesWeights &&
      "The weights now follow the fees. After this they are fixed numbers, whatever the fees do.",
  ];
  const edited = new Set(changes.map(({ channel }) => channel));
  const shown = sharesByMethod(shares).filter(
    ({ id, before, after }) => shares.length <= SHORT_TABLE || edited.has(id) || change(after - before),
  );
  const steady = shares.length - new Set(shown.map(({ id }) => id)).size;
  return [
    changeLines(changes),
    columns(shown, [
      ...channelColumns,
      { title: "Method", text: ({ method }) => method },
      percentColumn("Before", ({ before }) => before),
      percentColumn("After", ({ after }) => after),
      {
        title: "Change",
        text: ({ before, after }) => change(after - before),
        right: true,
        style: ({ before, after }) => (after > before ? "green" : "red"),
      },
      barColumn(shown, ({ after }) => after),
    ]),
    steady > 0 ? [`Not shown: ${counted(steady, "channel")} whose share moves by under 0.01%.`] : [],
    cautions.flatMap((caution) => (caution ? paint("yellow", caution) : [])),
  ].flatMap((part) => (part.length > 0 ? [...part, ""] : []));
}

function change(difference: number): string | undefined {
  const text = points(difference);
  return text === "0.00" ? undefined : text;
}
