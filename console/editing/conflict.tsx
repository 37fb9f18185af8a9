import type { VNode } from "preact";
import { useId, useMemo, useState } from "preact/hooks";
import { type Clash, mergeTables, type Side } from "../../src/table/merge.js";
import { HistoryItem } from "../history/history-item.js";
import { settingLabel, writeSetting } from "../history/settings.js";
import { useLive } from "../live/context.js";
import { bringIntoView } from "../ui/bring-into-view.js";
import { Notice } from "../ui/notice.js";
import { useShowMore } from "../ui/use-show-more.js";
import { words } from "../words/index.js";
import type { Edit } from "./use-edit.js";

/** A choice holds only for the values that were shown when it was made. */
const keyOf = (clash: Clash): string => JSON.stringify(clash);

export function Conflict({ edit }: { edit: Edit }): VNode {
  const { fleet, nameOf } = useLive();
  const { history, table: theirs } = fleet;
  const [missed, more] = useShowMore(
    history.filter(({ version }) => version > edit.base.version),
    5,
  );
  const [choices, setChoices] = useState(new Map<string, Side>());
  const base = edit.base.table;
  const mine = edit.proposed ?? base;
  const { merged, clashes } = useMemo(() => {
    const clashes: Clash[] = [];
    const merged = mergeTables({ base, mine, theirs }, (clash) => {
      clashes.push(clash);
      return choices.get(keyOf(clash)) ?? "theirs";
    });
    return { merged, clashes };
  }, [base, mine, theirs, choices]);
  const undecided = clashes.filter((clash) => !choices.has(keyOf(clash))).length;
  return (
    <>
      <Notice tone="warn" title={words.edit.conflict}>
        <p>{words.edit.conflictText}</p>
      </Notice>
      <ol class="history">
        {missed.map((entry) => (
          <HistoryItem key={entry.version} entry={entry} nameOf={nameOf} />
        ))}
      </ol>
      {more}
      {clashes.length > 0 && <h3>{words.edit.clashes}</h3>}
      {clashes.map((clash) => (
        <ClashChoice
          key={keyOf(clash)}
          clash={clash}
          chosen={choices.get(keyOf(clash))}
          onChoose={(side) => setChoices((last) => new Map(last).set(keyOf(clash), side))}
        />
      ))}
      <button
        ref={bringIntoView}
        type="button"
        class="primary"
        disabled={undecided > 0}
        onClick={() => edit.rebase(merged)}
      >
        {undecided > 0 ? words.edit.undecided(undecided) : words.edit.rebase}
      </button>
    </>
  );
}

interface ChoiceProps {
  clash: Clash;
  chosen: Side | undefined;
  onChoose(side: Side): void;
}

function ClashChoice({ clash, chosen, onChoose }: ChoiceProps): VNode {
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
