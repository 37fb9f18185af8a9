import type { VNode } from "preact";

export function Empty({ title, text }: { title: string; text?: string }): VNode {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {text && <p>{text}</p>}
    </div>
  );
}
