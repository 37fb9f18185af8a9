import type { ComponentChildren, VNode } from "preact";
import { coverageWarning } from "../channels/coverage.js";
import { useLive } from "../live/context.js";
import { Notice } from "../ui/notice.js";
import { moment } from "../words/format.js";
import { words } from "../words/index.js";

/** What is wrong with the whole pool. It stays at the top of the window, however far the page is scrolled. */
export function Banners({ children }: { children?: ComponentChildren }): VNode {
  const { fleet, offline } = useLive();
  const warning = !offline && coverageWarning(fleet);
  const { shell } = words;
  return (
    <div class="banners">
      {offline && (
        <Notice tone="bad" title={shell.offlineTitle}>
          <p>{shell.offlineText(moment(fleet.seenAt))}</p>
        </Notice>
      )}
      {!offline && fleet.status.degraded && (
        <Notice tone="warn" title={shell.degradedTitle}>
          <p aria-live="off">{shell.degradedText(fleet.status.refused, fleet.status.backlog)}</p>
        </Notice>
      )}
      {children}
      {warning && (
        <Notice tone="bad" title={warning}>
          <p>{shell.coverageText}</p>
        </Notice>
      )}
    </div>
  );
}
