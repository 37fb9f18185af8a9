import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Channel } from "../../src/table/types.js";
import { useLive } from "../live/context.js";
import { labelOf } from "../live/names.js";
import { api } from "../service/api.js";
import { Button } from "../ui/button.js";
import { FailureDialog } from "../ui/failure-dialog.js";
import { useAction } from "../ui/use-action.js";
import { words } from "../words/index.js";

const settleMs = 1_000;

export function MaintenanceButton({ channel, onToggle }: { channel: Channel; onToggle(): void }): VNode {
  const { id, status } = channel;
  const label = labelOf(channel);
  const { fleet, locked, refresh, announce } = useLive();
  const { busy, error, run, clearError } = useAction();
  const { channels } = words;
  const held = status === "maintenance";

  // A double click, or a colleague who was a moment quicker, must not turn a click into its opposite.
  const [wasHeld, setWasHeld] = useState(held);
  useEffect(() => {
    const timer = setTimeout(() => setWasHeld(held), settleMs);
    return () => clearTimeout(timer);
  }, [held]);
  const ready = !busy && held === wasHeld;

  // The answer may be lost although the change was made.
  const [wanted, setWanted] = useState(held);
  useEffect(() => {
    if (error && held === wanted) clearError();
  });

  const toggle = async (): Promise<void> => {
    onToggle();
    setWanted(!held);
    // Taking a channel out is urgent and safe, so it is saved even if someone else has just changed the table.
    const saving = held ? api.setStatus(id, "active", fleet.version) : api.setStatus(id, "maintenance");
    await saving.finally(refresh);
    announce((held ? channels.resumed : channels.held)(label));
  };
  return (
    <>
      <Button
        class="toggle"
        aria-label={held ? channels.resumeLabel(label) : channels.holdLabel(label)}
        disabled={locked || !ready}
        // The second click of a pair was meant for whatever was under the pointer at the first.
        onClick={({ detail }) => detail < 2 && run(toggle)}
      >
        {held ? channels.resume : channels.hold}
      </Button>
      {error && <FailureDialog title={label} error={error} onClose={clearError} />}
    </>
  );
}
