import type { VNode } from "preact";
import { lineColours } from "./colours.js";

interface Props {
  /** In the order of the colours. */
  entries: { name: string; figure: string }[];
  /** The time under the pointer. While it is set, the figures are those of that time. */
  pointed: string | undefined;
}

export function Legend({ entries, pointed }: Props): VNode {
  return (
    <ul class="legend">
      {entries.map(({ name, figure }, place) => (
        <li key={place}>
          <span class="swatch" style={{ background: lineColours[place] }} />
          <bdi>{name}</bdi>
          <b>{figure}</b>
        </li>
      ))}
      {pointed && <li class="pointed">{pointed}</li>}
    </ul>
  );
}
