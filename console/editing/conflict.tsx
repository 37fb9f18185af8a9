import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { HistoryItem } from "../history/history-item.js";
import { useLive } from "../live/context.js";
import { Notice } from "../ui/notice.js";
import { useShowMore } from "../ui/use-show-more.js";
import { words } from "../words/index.js";
import type { Edit } from "./use-edit.js";

export function Conflict({ edit }: { edit: Edit }): VNode {
  const { history } = useLive().fleet;
  const [missed, more] = useShowMore(
    history.filter(({ version }) => version > edit.base.version),
    5,
  );
  // On a phone this stands below the fields, where it could go unseen.
  const rebase = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    rebase.current!.scrollIntoView({ block: "nearest" });
  }, []);
  return (
    <>
      <Notice tone="warn" title={words.edit.conflict}>
        <p>{words.edit.conflictText}</p>
      </Notice>
      <ol class="history">
        {missed.map((entry) => (
          <HistoryItem key={entry.version} entry={entry} />
        ))}
      </ol>
      {more}
      <button ref={rebase} type="button" class="primary" onClick={edit.rebase}>
        {words.edit.rebase}
      </button>
    </>
  );
}
