import type { VNode } from "preact";
import { useLive } from "../live/context.js";
import { usePolling } from "../live/use-polling.js";
import { api } from "../service/api.js";
import { FailureDialog } from "../ui/failure-dialog.js";
import { useAction } from "../ui/use-action.js";
import { useShowMore } from "../ui/use-show-more.js";
import { words } from "../words/index.js";

export function DemoPanel(): VNode {
  const { fleet, offline } = useLive();
  const { value, refresh } = usePolling(api.demo);
  const { error, run, clearError } = useAction();
  const [channels, more] = useShowMore(fleet.status.channels, 8);
  const { demo } = words;
  return (
    <section class="demo" aria-label={demo.title}>
      <p>
        <strong>{demo.title}</strong> {demo.text}
      </p>
      <div class="row">
        {channels.map(({ id, name }) => {
          const broken = value?.broken.includes(id) ?? false;
          return (
            <button
              key={id}
              type="button"
              class={broken ? "danger" : undefined}
              disabled={offline}
              onClick={() => run(() => api.setBroken(id, !broken).then(refresh))}
            >
              {broken ? demo.mend(name) : demo.break(name)}
            </button>
          );
        })}
        {more}
      </div>
      {error && <FailureDialog title={demo.title} error={error} onClose={clearError} />}
    </section>
  );
}
