import type { VNode } from "preact";
import type { Channel } from "../../src/table/types.js";
import { StatePill } from "../channels/state-pill.js";
import { words } from "../words/index.js";

interface Props {
  channel: Channel;
  typed: string | undefined;
  onChange(text: string): void;
}

export function WeightRow({ channel, typed, onChange }: Props): VNode {
  const { id, name = id, fee, weight, status = "active" } = channel;
  return (
    <label class="weight-row">
      <span>
        <bdi>{name}</bdi>
        <small>{[id, fee].filter(Boolean).join(" · ")}</small>
      </span>
      {status !== "active" && <StatePill state={status} />}
      <input
        inputMode="decimal"
        aria-label={words.edit.weightOf(name)}
        value={typed ?? Number(weight!.toPrecision(7))}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
    </label>
  );
}
