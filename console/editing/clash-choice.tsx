import type { VNode } from "preact";
import { useId } from "preact/hooks";
import type { Clash, Side } from "../../src/table/merge.js";
import { settingLabel, writeSetting } from "../history/settings.js";
import { useLive } from "../live/context.js";
import { words } from "../words/index.js";

interface Props {
  clash: Clash;
  chosen: Side | undefined;
  onChoose(side: Side): void;
}

export function ClashChoice({ clash, chosen, onChoose }: Props): VNode {
  const { nameOf } = useLive();
  const group = useId();
  const write = (value: unknown): string => {
    if (value === undefined) return words.history.setting.removed;
    return clash.isOrder ? (value as string[]).join(", ") : writeSetting(clash.path, value, nameOf);
  };
  return (
    <fieldset class="clash">
      <legend>{settingLabel(clash.path, nameOf)}</legend>
      {(["mine", "theirs"] as const).map((side) => (
        <label key={side} class="checkbox">
          <input type="radio" name={group} checked={chosen === side} onChange={() => onChoose(side)} />
          <span>
            {words.edit.sides[side]} <b>{write(clash[side])}</b>
          </span>
        </label>
      ))}
    </fieldset>
  );
}
