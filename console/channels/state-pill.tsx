import type { VNode } from "preact";
import type { ChannelState } from "../../src/router/types.js";
import { Pill } from "../ui/pill.js";
import type { Tone } from "../ui/tone.js";
import { words } from "../words/index.js";

export const stateTones: Record<ChannelState, Tone> = {
  active: "good",
  maintenance: "warn",
  disabled: "plain",
  closed: "plain",
  capped: "warn",
  ejected: "bad",
  recovering: "info",
};

export function StatePill({ state }: { state: ChannelState }): VNode {
  return <Pill tone={stateTones[state]}>{words.states[state]}</Pill>;
}
