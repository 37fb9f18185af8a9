import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { useChannelName, useLive } from "../live/context.js";
import { Card } from "../ui/card.js";
import { Empty } from "../ui/empty.js";
import { Time } from "../ui/time.js";
import { useShowMore } from "../ui/use-show-more.js";
import { words } from "../words/index.js";
import { happenings } from "./happenings.js";

export function Timeline(): VNode {
  const { events, history } = useLive().fleet;
  const nameOf = useChannelName();
  const all = useMemo(() => happenings(events, history, nameOf), [events, history, nameOf]);
  const [shown, more] = useShowMore(all, 20);
  return (
    <Card title={words.timeline.title}>
      <div class="timeline">
        {shown.length === 0 && <Empty title={words.timeline.empty} />}
        <ol>
          {shown.map(({ key, at, tone, text, detail, link }) => (
            <li key={key} class={tone}>
              <div>
                {link ? <a href={link}>{text}</a> : text}
                <small>{detail}</small>
              </div>
              <Time at={at} />
            </li>
          ))}
        </ol>
        {more}
      </div>
    </Card>
  );
}
