import type { ComponentChildren, VNode } from "preact";
import type { HistoryEntry } from "../../src/router/types.js";
import { Time } from "../ui/time.js";
import { words } from "../words/index.js";
import { ChangeList } from "./change-list.js";
import { actionOf } from "./describe-change.js";

interface Props {
  entry: HistoryEntry;
  nameOf(id: string, at: string): string;
  children?: ComponentChildren;
}

export function HistoryItem({ entry, nameOf, children }: Props): VNode {
  return (
    <li>
      <div>
        <strong>
          {words.version(entry.version)} · {actionOf(entry)}
        </strong>
        <small>
          <bdi>{entry.by}</bdi> · <Time at={entry.at} />
        </small>
      </div>
      <ChangeList changes={entry.changes} nameOf={(id) => nameOf(id, entry.at)} />
      {children}
    </li>
  );
}
