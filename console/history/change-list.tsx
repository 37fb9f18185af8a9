import type { VNode } from "preact";
import type { TableChange } from "../../src/table/changes.js";
import { useChannelName } from "../live/context.js";
import { Arrow } from "../ui/arrow.js";
import { useShowMore } from "../ui/use-show-more.js";
import { words } from "../words/index.js";
import { describeChange } from "./describe-change.js";

export function ChangeList({ changes }: { changes: TableChange[] }): VNode {
  const nameOf = useChannelName();
  const [shown, more] = useShowMore(changes, 8);
  return (
    <div class="changes">
      <ul aria-label={words.edit.changes}>
        {shown.map((change) => {
          const { subject, from, to } = describeChange(change, nameOf);
          return (
            <li key={`${change.field} ${change.channel}`}>
              <bdi>{subject}</bdi> {from && <del>{from}</del>} {from && to && <Arrow />}{" "}
              {to && <ins>{to}</ins>}
            </li>
          );
        })}
      </ul>
      {more}
    </div>
  );
}
