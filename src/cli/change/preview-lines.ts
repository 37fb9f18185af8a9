import type { Preview } from "../../router/types.js";
import { describeChange } from "../output/changes.js";
import { barColumn, channelColumns, percentColumn } from "../output/channels.js";
import { columns } from "../output/columns.js";
import { paint, plain } from "../output/text.js";

/** What changes, what that does to the shares, and what to beware of. Each part ends with an empty line. */
export function previewLines({ changes, shares, reopens, fixesWeights }: Preview): string[] {
  const cautions = [
    reopens.length > 0 && `This reopens ${plain(reopens.join(", "))}, now in maintenance or disabled.`,
    fixesWeights &&
      "The weights now follow the fees. After this they are fixed numbers, whatever the fees do.",
  ];
  return [
    changes.map(describeChange),
    columns(shares, [
      ...channelColumns,
      percentColumn("Before", ({ before }) => before),
      percentColumn("After", ({ after }) => after),
      {
        title: "Change",
        text: ({ before, after }) => points(after - before),
        right: true,
        style: ({ before, after }) => (after > before ? "green" : "red"),
      },
      barColumn(shares, ({ after }) => after),
    ]),
    cautions.flatMap((caution) => (caution ? paint("yellow", caution) : [])),
  ].flatMap((part) => (part.length > 0 ? [...part, ""] : []));
}

function points(difference: number): string | undefined {
  const size = Math.abs(difference * 100).toFixed(2);
  return size === "0.00" ? undefined : `${difference > 0 ? "+" : "-"}${size}`;
}
