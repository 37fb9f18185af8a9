import type { VNode } from "preact";
import type { ServiceError } from "../service/request.js";
import { Dialog } from "./dialog.js";
import { ErrorNotice } from "./error-notice.js";

interface Props {
  title: string;
  error: ServiceError;
  onClose(): void;
}

/** For a one-click action that failed, which must not be mistaken for done. */
export function FailureDialog({ title, error, onClose }: Props): VNode {
  return (
    <Dialog title={title} onClose={onClose}>
      <div class="dialog-body">
        <ErrorNotice error={error} />
      </div>
    </Dialog>
  );
}
