import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { coverageWarning } from "../channels/coverage.js";
import { useLive } from "../live/context.js";
import { api } from "../service/api.js";
import { ActionDialog } from "../ui/action-dialog.js";
import { Button } from "../ui/button.js";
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

export function LossBanner(): VNode {
  const { fleet, canEdit, locked, refresh, announce } = useLive();
  const [asking, setAsking] = useState(false);
  const { loss } = words;
  const since = moment(fleet.status.trustedSince ?? fleet.seenAt);
  const accept = async (): Promise<void> => {
    await api.acceptLoss().finally(refresh);
    announce(loss.accepted);
  };
  return (
    <Notice tone="bad" title={loss.title}>
      <p>{loss.text(since)}</p>
      {canEdit ? (
        <Button disabled={locked} onClick={() => setAsking(true)}>
          {loss.review}
        </Button>
      ) : (
        <p>{loss.askAdmin}</p>
      )}
      {asking && (
        <ActionDialog title={loss.title} confirm={loss.accept} act={accept} onClose={() => setAsking(false)}>
          <h3>{loss.before}</h3>
          <p>{loss.check(since)}</p>
          <h3>{loss.after}</h3>
          <p>{loss.effect(since)}</p>
        </ActionDialog>
      )}
    </Notice>
  );
}
