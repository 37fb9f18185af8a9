import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Channel } from "../../src/table/types.js";
import { useLive } from "../live/context.js";
import { api } from "../service/api.js";
import { FailureDialog } from "../ui/failure-dialog.js";
import { useAction } from "../ui/use-action.js";
import { words } from "../words/index.js";

const settleMs = 1_000;

export function MaintenanceButton({ channel: { id, name = id, status } }: { channel: Channel }): VNode {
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

  const toggle = async (): Promise<void> => {
    // Taking a channel out is urgent and safe, so nobody else's edit may stand in its way.
    await (held ? api.setStatus(id, "active", fleet.version) : api.setStatus(id, "maintenance"));
    await refresh();
    announce(held ? channels.resumed(name) : channels.held(name));
  };
  return (
    <>
      <button
        type="button"
        class="toggle"
        aria-label={held ? channels.resumeLabel(name) : channels.holdLabel(name)}
        aria-disabled={!ready}
        disabled={locked}
        onClick={() => ready && run(toggle)}
      >
        {held ? channels.resume : channels.hold}
      </button>
      {error && <FailureDialog title={name} error={error} onClose={clearError} />}
    </>
  );
}
