import type { ComponentChildren, VNode } from "preact";
import { words } from "../words/index.js";
import { Dialog } from "./dialog.js";
import { ErrorNotice } from "./error-notice.js";
import { Form } from "./form.js";
import { useAction } from "./use-action.js";

interface Props {
  title: string;
  /** The label of the button that acts. */
  confirm: string;
  act(): Promise<unknown>;
  onClose(): void;
  /** Called on success or Cancel, when what was typed can be discarded. Escape does not call it. */
  onFinish?(): void;
  children: ComponentChildren;
}

/** Asks before something that cannot be undone, and stays open if it fails. */
export function ActionDialog({ title, confirm, act, onClose, onFinish, children }: Props): VNode {
  const { busy, error, run } = useAction();
  const finish = (): void => {
    onFinish?.();
    onClose();
  };
  return (
    <Dialog title={title} onClose={onClose}>
      <Form class="action-form" onSubmit={() => run(() => act().then(finish))}>
        <div class="dialog-body stack">
          {children}
          {error && <ErrorNotice error={error} />}
        </div>
        <footer>
          <button type="button" onClick={finish}>
            {words.cancel}
          </button>
          <button type="submit" class="primary" aria-busy={busy}>
            {confirm}
          </button>
        </footer>
      </Form>
    </Dialog>
  );
}
