import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Channel } from "../../src/table/types.js";
import { useLive } from "../live/context.js";
import { labelOf } from "../live/names.js";
import { Button } from "../ui/button.js";
import { SelectField } from "../ui/select-field.js";
import { words } from "../words/index.js";
import type { Tier } from "./draft.js";

interface Props {
  title: string;
  tier: Tier;
  channels: Channel[];
  onChange(tier: Tier): void;
  onRemove: (() => void) | undefined;
}

export function TierFields({ title, tier, channels, onChange, onRemove }: Props): VNode {
  const { nameOf } = useLive();
  const [picked, setPicked] = useState<string>();
  const others = channels.filter(({ id }) => !Object.hasOwn(tier, id));
  const next = others.find(({ id }) => id === picked) ?? others[0];
  const members = Object.entries(tier);
  const { rules } = words;
  return (
    <fieldset class="tier stack" aria-label={title}>
      <header>
        <strong>{title}</strong>
        {onRemove && (
          <button type="button" class="quiet" onClick={onRemove}>
            {rules.remove(title)}
          </button>
        )}
      </header>
      {members.map(([id, weight]) => (
        <div key={id} class="weight-row">
          <span>{nameOf(id)}</span>
          <input
            inputMode="decimal"
            aria-label={words.edit.weightOf(nameOf(id))}
            value={weight}
            onInput={(event) => onChange({ ...tier, [id]: event.currentTarget.value })}
          />
          <button
            type="button"
            class="quiet"
            aria-label={rules.remove(nameOf(id))}
            onClick={() => onChange(Object.fromEntries(members.filter(([other]) => other !== id)))}
          >
            ✕
          </button>
        </div>
      ))}
      <div class="list-row">
        <SelectField
          label={words.channel}
          value={next?.id ?? ""}
          options={others.map((channel) => [channel.id, labelOf(channel)])}
          onChange={setPicked}
        />
        <Button disabled={!next} onClick={() => onChange({ ...tier, [next!.id]: 1 })}>
          {rules.addChannel}
        </Button>
      </div>
    </fieldset>
  );
}
