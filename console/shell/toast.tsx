import type { VNode } from "preact";
import { useEffect } from "preact/hooks";

interface Props {
  news: { message: string } | undefined;
  onExpire(nothing: undefined): void;
}

const shownMs = 4_000;

export function Toast({ news, onExpire }: Props): VNode {
  useEffect(() => {
    const timer = setTimeout(() => onExpire(undefined), shownMs);
    return () => clearTimeout(timer);
  }, [news, onExpire]);
  // The region stays on the page, since screen readers announce only changes to one.
  return (
    <div class="toast" role="status">
      {news && <p>{news.message}</p>}
    </div>
  );
}
