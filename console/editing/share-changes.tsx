import type { VNode } from "preact";
import { type ShareRow, sharesByMethod } from "../../src/apps/shares-by-method.js";
import type { ShareChange } from "../../src/router/types.js";
import { labelOf } from "../live/names.js";
import { Arrow } from "../ui/arrow.js";
import { Bar } from "../ui/bar.js";
import { useShowMore } from "../ui/use-show-more.js";
import { percent, someNames } from "../words/format.js";
import { words } from "../words/index.js";

const shortList = 8;
const movement = ({ before, after }: ShareRow): number => Math.abs(after - before);

export function ShareChanges({ changes }: { changes: ShareChange[] }): VNode {
  const shares = sharesByMethod(changes);
  const moved = shares.filter(({ before, after }) => percent(before) !== percent(after));
  if (moved.length > shortList) moved.sort((a, b) => movement(b) - movement(a));
  const [shown, more] = useShowMore(moved, shortList);
  if (moved.length === 0) return <p class="muted">{words.edit.sameShares}</p>;
  const served = new Set(shares.filter(({ after }) => after > 0).map(({ method }) => method));
  const lost = new Set(
    moved.flatMap(({ method }) => (method === undefined || served.has(method) ? [] : method)),
  );
  const warning =
    served.size === 0 ? words.edit.noShares : lost.size > 0 && words.edit.noSharesOf(someNames([...lost]));
  return (
    <>
      {warning && <strong class="toned bad">{warning}</strong>}
      <ul class="stack" aria-label={words.edit.shares}>
        {shown.map(({ id, name, method, before, after }) => (
          <li key={`${id} ${method}`} class="gauge">
            <bdi>{labelOf({ id, name })}</bdi>
            <span>
              {percent(before)} <Arrow /> <b>{percent(after)}</b>
            </span>
            <Bar value={after} mark={before} colour="var(--accent)" />
            {method !== undefined && <small>{words.channels.ofMethod(method)}</small>}
          </li>
        ))}
      </ul>
      {more}
    </>
  );
}
