import type { ComponentChildren, VNode } from "preact";
import type { Tone } from "./tone.js";

interface Props {
  tone: Tone;
  title?: string;
  children?: ComponentChildren;
}

export function Notice({ tone, title, children }: Props): VNode {
  return (
    <div class={`notice ${tone}`} role={tone === "bad" || tone === "warn" ? "alert" : "status"}>
      {title && <strong>{title}</strong>}
      {children}
    </div>
  );
}
