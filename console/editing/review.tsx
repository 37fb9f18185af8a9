import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { ChangeList } from "../history/change-list.js";
import { useLive } from "../live/context.js";
import { labelOf, type NameOf } from "../live/names.js";
import { ErrorNotice } from "../ui/error-notice.js";
import { Loading } from "../ui/loading.js";
import { Notice } from "../ui/notice.js";
import { someNames } from "../words/format.js";
import { words } from "../words/index.js";
import { Dropped } from "./dropped.js";
import { placeIn } from "./place.js";
import { ShareChanges } from "./share-changes.js";
import type { Edit } from "./use-edit.js";

export function Review({ edit: { preview, error, checking, proposed } }: { edit: Edit }): VNode {
  const liveName = useLive().nameOf;
  const nameOf = useMemo((): NameOf => {
    const labels = new Map(proposed?.channels.map((channel) => [channel.id, labelOf(channel)]));
    return (id) => labels.get(id) ?? liveName(id);
  }, [proposed, liveName]);
  const { edit } = words;
  return (
    <>
      <h3>{edit.preview}</h3>
      {error?.mayPass && !preview ? (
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
