import type { ComponentChildren, VNode } from "preact";

interface Props {
  title: string;
  text: string;
  children?: ComponentChildren;
}

export function PageHeading({ title, text, children }: Props): VNode {
  return (
    <div class="page-heading">
      <div>
        <h1>{title}</h1>
        <p class="muted">{text}</p>
      </div>
      {children}
    </div>
  );
}
