import type { VNode } from "preact";
import { useCallback } from "preact/hooks";
import { useAnswer } from "../live/use-answer.js";
import { api } from "../service/api.js";
import { words } from "../words/index.js";
import { EditDialog } from "./edit-dialog.js";
import { useEdit } from "./use-edit.js";

export function RollbackDialog({ version, onClose }: { version: number; onClose(): void }): VNode {
  const { value: earlier, error } = useAnswer(useCallback(() => api.tableAt(version), [version]));
  const edit = useEdit({
    propose: useCallback(() => earlier, [earlier]),
    commit: (_, ifVersion) => api.rollback(version, ifVersion),
    onClose,
  });
  const fetched = earlier ? edit : { ...edit, error, checking: !error };
  return <EditDialog title={words.history.rollBackTo(version)} edit={fetched} />;
}
