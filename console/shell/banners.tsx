import type { VNode } from "preact";
import { useLive } from "../live/context.js";
import { Notice } from "../ui/notice.js";
import { moment } from "../words/format.js";
import { words } from "../words/index.js";

export function Banners(): VNode {
  const { fleet, offline, isAdmin } = useLive();
  const { shell } = words;
  return (
    <>
      {offline && (
        <Notice tone="bad" title={shell.offlineTitle}>
          <p>{shell.offlineText(moment(fleet.seenAt))}</p>
        </Notice>
      )}
      {!offline && fleet.status.degraded && (
        <Notice tone="warn" title={shell.degradedTitle}>
          <p aria-live="off">{shell.degradedText(fleet.status.backlog)}</p>
        </Notice>
      )}
      {!isAdmin && (
        <Notice tone="plain" title={shell.readOnly}>
          <p>{shell.readOnlyText}</p>
        </Notice>
      )}
    </>
  );
}
