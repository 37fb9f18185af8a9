import type { VNode } from "preact";
import { moment } from "../words/format.js";

export function Time({ at }: { at: string }): VNode {
  return (
    <time dateTime={at} title={at}>
      {moment(at)}
    </time>
  );
}
