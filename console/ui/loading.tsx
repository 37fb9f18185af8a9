import type { VNode } from "preact";
import { words } from "../words/index.js";

export function Loading(): VNode {
  return (
    <p class="empty loading" role="status">
      {words.loading}
    </p>
  );
}
