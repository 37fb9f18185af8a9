import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { TableChange } from "../../src/table/changes.js";
import type { Table } from "../../src/table/types.js";
import { ChangeList } from "../history/change-list.js";
import { differencesOf, isWholeChannel, lossesOf } from "../history/differences.js";
import { settingLabel, writeSetting } from "../history/settings.js";
import { useLive } from "../live/context.js";
import { labelOf, type NameOf } from "../live/names.js";
import { ErrorNotice } from "../ui/error-notice.js";
import { Loading } from "../ui/loading.js";
import { Notice } from "../ui/notice.js";
import { fieldLabel } from "../words/field-label.js";
import { someNames } from "../words/format.js";
import { words } from "../words/index.js";
import { ShareChanges } from "./share-changes.js";
import type { Edit } from "./use-edit.js";

export function Review({ edit: { preview, error, checking, proposed, obstacle } }: { edit: Edit }): VNode {
  const liveName = useLive().nameOf;
  const nameOf = useMemo((): NameOf => {
    const labels = new Map(proposed?.channels.map((channel) => [channel.id, labelOf(channel)]));
    return (id) => labels.get(id) ?? liveName(id);
  }, [proposed, liveName]);
  const { edit } = words;
  return (
    <>
      <h3>{edit.preview}</h3>
      {/* No preview is asked for while changes are locked, so an error then is the save's. */}
      {error?.mayPass && !preview && obstacle !== "locked" ? (
        <Notice tone="warn">{edit.retrying}</Notice>
      ) : (
        error && <ErrorNotice error={error} placeOf={(field) => placeIn(proposed, field)} />
      )}
      {!error && !preview?.changes.length && (checking ? <Loading /> : <p class="muted">{edit.unchanged}</p>)}
      {preview && preview.changes.length > 0 && (
        <>
          {preview.reopens.length > 0 && (
            <Notice tone="warn" title={edit.reopens(someNames(preview.reopens.map((id) => nameOf(id))))}>
              <p>{edit.reopensText}</p>
            </Notice>
          )}
          <Dropped changes={preview.changes} nameOf={nameOf} />
          {preview.fixesWeights && <Notice tone="info">{edit.fixesWeights}</Notice>}
          <h4>{edit.shares}</h4>
          <ShareChanges changes={preview.shares} />
          <h4>{edit.changes}</h4>
          <ChangeList changes={preview.changes} nameOf={nameOf} />
        </>
      )}
    </>
  );
}

/** Turns the service's "channels[2].caps[0].amount" into the channel's or the rule's name and the field's label. */
function placeIn(table: Table | undefined, path: string): string {
  const [, list, index, key] = /^(?:(channels|rules)\[(\d+)\]\.?)?(\w*)/.exec(path)!;
  const place = Number(index);
  const channel = list === "channels" ? table?.channels[place] : undefined;
  const rule = list === "rules" && (table?.rules?.[place]?.name ?? words.rules.numbered(place + 1));
  return [channel?.id && labelOf(channel), rule, key && fieldLabel(key)].filter(Boolean).join(" · ");
}

/** Everything that a save would take out of the table, however long the list is. */
function Dropped({ changes, nameOf }: { changes: TableChange[]; nameOf: NameOf }): VNode | null {
  const lines = useMemo(
    () =>
      differencesOf(changes)
        .flatMap(lossesOf)
        .map(({ path, from }) => {
          const label = settingLabel(path, nameOf);
          return words.labelled(
            label,
            isWholeChannel(path) ? words.edit.wholeChannel : writeSetting(path, from, nameOf),
          );
        }),
    [changes, nameOf],
  );
  if (lines.length === 0) return null;
  return (
    <Notice tone="warn" title={words.edit.dropped(lines.length)}>
      <ul>
        {lines.map((line, place) => (
          <li key={place}>{line}</li>
        ))}
      </ul>
    </Notice>
  );
}
