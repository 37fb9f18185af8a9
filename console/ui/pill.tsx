import type { ComponentChildren, VNode } from "preact";
import type { Tone } from "./tone.js";

export function Pill({ tone, children }: { tone: Tone; children: ComponentChildren }): VNode {
  return <span class={`pill ${tone}`}>{children}</span>;
}
