import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { words } from "../words/index.js";

/** The start of a list that may be very long, and the button that shows more of it. */
export function useShowMore<T>(items: T[], first: number): [shown: T[], more: VNode | undefined] {
  const [count, setCount] = useState(first);
  if (items.length <= count) return [items, undefined];
  const more = (
    <button type="button" class="link more" onClick={() => setCount(count * 3)}>
      {words.showMore(items.length - count)}
    </button>
  );
  return [items.slice(0, count), more];
}
