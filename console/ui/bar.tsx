import type { VNode } from "preact";

interface Props {
  /** Both from 0 to 1. */
  value: number;
  mark?: number;
  colour?: string;
}

const length = (fraction: number): string => `${Math.min(fraction, 1) * 100}%`;

/** Only a picture: its figures always stand beside it as text. */
export function Bar({ value, mark, colour }: Props): VNode {
  return (
    <span class="bar" aria-hidden="true">
      <span class="bar-fill" style={{ width: length(value), background: colour }} />
      {mark !== undefined && <span class="bar-mark" style={{ left: length(mark) }} />}
    </span>
  );
}
