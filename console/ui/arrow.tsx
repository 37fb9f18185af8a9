import type { VNode } from "preact";
import { words } from "../words/index.js";

export function Arrow(): VNode {
  return (
    <span class="muted" role="img" aria-label={words.history.becomes}>
      →
    </span>
  );
}
