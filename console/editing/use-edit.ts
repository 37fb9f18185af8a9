import { useEffect, useMemo, useState } from "preact/hooks";
import type { EditResult, Preview } from "../../src/router/types.js";
import type { Table } from "../../src/table/types.js";
import { useLive } from "../live/context.js";
import { api, type VersionedTable } from "../service/api.js";
import { asServiceError, type ServiceError } from "../service/request.js";
import { useAction } from "../ui/use-action.js";
import { words } from "../words/index.js";

interface EditOptions {
  /** What the operator has done so far, to any table; undefined for nothing. A new function is a new draft. */
  propose(base: Table): Table | undefined;
  commit?(proposed: Table, ifVersion: number): Promise<EditResult>;
  onClose(): void;
}

export interface Edit {
  /** What the edit was begun on. Live updates leave it alone. */
  base: VersionedTable;
  proposed: Table | undefined;
  /** Of the last draft that was checked, which is an earlier one while `checking`. */
  preview: Preview | undefined;
  error: ServiceError | undefined;
  checking: boolean;
  saving: boolean;
  /** Someone else has saved since `base`. */
  overtaken: boolean;
  canSave: boolean;
  save(): void;
  /** Makes the same edit to the live table. */
  rebase(): void;
  close(): void;
}

/** Every edit goes this way: the service previews it, and saves it only over the version it was begun on. */
export function useEdit({ propose, commit = api.apply, onClose }: EditOptions): Edit {
  const { fleet, locked, refresh, announce } = useLive();
  const [base, setBase] = useState<VersionedTable>(fleet);
  const proposed = useMemo(() => propose(base.table), [propose, base]);
  const checked = usePreview(proposed, locked);
  const saving = useAction();

  const refused = saving.error?.code === "version_conflict";
  const overtaken = refused || (!saving.busy && fleet.version !== base.version);
  const checking = checked.table !== proposed;
  const canSave = !locked && !overtaken && !checking && Boolean(checked.preview?.changes.length);
  const save = async (): Promise<void> => {
    const { version } = await commit(proposed!, base.version).finally(refresh);
    announce(words.edit.saved(version));
    onClose();
  };
  return {
    base,
    proposed,
    preview: checked.preview,
    error: checked.error ?? saving.error,
    checking,
    saving: saving.busy,
    overtaken,
    canSave,
    save: () => canSave && saving.run(save),
    rebase() {
      saving.clearError();
      setBase(fleet);
    },
    close: onClose,
  };
}

interface Checked {
  table?: Table;
  preview?: Preview;
  error?: ServiceError;
}

const typingPauseMs = 200;

function usePreview(table: Table | undefined, locked: boolean): Checked {
  const [checked, setChecked] = useState<Checked>({});
  useEffect(() => {
    if (!table || locked) return setChecked({ table });
    let wanted = true;
    const timer = setTimeout(async () => {
      const answer = await api.preview(table).then(
        (preview) => ({ preview }),
        (error: unknown) => ({ error: asServiceError(error) }),
      );
      if (wanted) setChecked({ table, ...answer });
    }, typingPauseMs);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [table, locked]);
  return checked;
}
