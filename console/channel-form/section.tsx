import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";

interface Props {
  title: string;
  /** Counts only when the form opens. After that, the operator opens and closes it. */
  startsOpen?: boolean;
  children: ComponentChildren;
}

export function Section({ title, startsOpen, children }: Props): VNode {
  const [open] = useState(startsOpen);
  return (
    <details open={open}>
      <summary>{title}</summary>
      <div class="stack">{children}</div>
    </details>
  );
}
