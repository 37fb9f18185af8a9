import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { EditResult, Preview } from "../../src/router/types.js";
import type { TableChange } from "../../src/table/changes.js";
import { trimLists } from "../../src/table/changes.js";
import { isSame } from "../../src/table/parts.js";
import type { Table } from "../../src/table/types.js";
import { useLive } from "../live/context.js";
import { api, type VersionedTable } from "../service/api.js";
import type { ServiceError } from "../service/request.js";
import { useAction } from "../ui/use-action.js";
import { words } from "../words/index.js";
import { useDraft } from "./use-draft.js";
import { usePreview } from "./use-preview.js";

interface EditOptions<Draft> {
  /** Names the form, whose draft is kept until it is saved or cancelled. */
  form: string;
  /** Gives `base` with the draft applied, if there is one yet. This function must keep its identity between renders. */
  propose(base: Table, draft: Draft | undefined): Table | undefined;
  /** Gives the draft that would turn `live` into `merged`. */
  redraft(merged: Table, draft: Draft, live: Table): Draft;
  commit?(proposed: Table, ifVersion: number): Promise<EditResult>;
  onClose(): void;
}

/** A save that was asked for, and the version that it would make. */
interface Sent {
  version: number;
  changes: TableChange[];
}

type Obstacle = keyof typeof words.edit.obstacles;

export interface Edit {
  /** The live table until something is typed, and from then on the one that it was typed over. */
  base: VersionedTable;
  proposed: Table | undefined;
  /** The preview of the last draft that was checked. While `checking`, that is an earlier draft. */
  preview: Preview | undefined;
  error: ServiceError | undefined;
  checking: boolean;
  saving: boolean;
  resumed: boolean;
  /** Someone else has saved since `base`. */
  overtaken: boolean;
  /** Why it cannot be saved now. */
  obstacle: Obstacle | undefined;
  save(): void;
  /** Carries on from the live table, with this merge of both edits as the draft. */
  rebase(merged: Table): void;
  /** Closes the form and keeps the draft. */
  leave(): void;
  cancel(): void;
}

interface Drafting<Draft> {
  draft: Draft | undefined;
  change(next: (last: Draft | undefined) => Draft): void;
}

/** Every edit goes this way: the service previews it, and saves it only over the version it was begun on. */
export function useEdit<Draft>(options: EditOptions<Draft>): Edit & Drafting<Draft> {
  const { form, propose, redraft, commit = api.apply, onClose } = options;
  const { fleet, locked, refresh, announce } = useLive();
  const { work, resumed, update, discard } = useDraft<{ draft: Draft; base: VersionedTable; sent?: Sent }>(
    form,
  );
  const live = { table: fleet.table, version: fleet.version };
  const base = work?.base ?? live;
  const proposed = useMemo(() => propose(base.table, work?.draft), [propose, base.table, work]);
  const { table: checkedTable, preview, error } = usePreview(proposed, locked);
  const saving = useAction();

  // The answer to a save can be lost. Then the history tells whether the next version is this edit.
  const [sent, setSent] = useState(work?.sent);
  const landed = fleet.history.find(({ version }) => version === sent?.version);
  const isOurs = landed !== undefined && isSame(landed.changes, sent!.changes);
  const finished = useRef(false);
  const finish = (version: number): void => {
    if (finished.current) return;
    finished.current = true;
    discard();
    announce(words.edit.saved(version));
    onClose();
  };
  useEffect(() => {
    if (isOurs) finish(landed.version);
  });

  const overtaken = !saving.busy && !isOurs && fleet.version !== base.version;
  const checking = checkedTable !== proposed;
  const obstacles: Record<Obstacle, unknown> = {
    locked,
    overtaken,
    checking: checking || error?.mayPass || (preview && preview.version !== base.version),
    invalid: error,
    unchanged: !preview?.changes.length,
  };
  const obstacle = (Object.keys(obstacles) as Obstacle[]).find((name) => obstacles[name]);
  const save = async (): Promise<void> => {
    const sending = { version: base.version + 1, changes: preview!.changes.map(trimLists) };
    setSent(sending);
    // The form may be closed before the history can tell.
    if (work) update((last) => ({ ...last!, sent: sending }));
    finish((await commit(proposed!, base.version).finally(refresh)).version);
  };
  return {
    base,
    draft: work?.draft,
    proposed,
    preview,
    error: error ?? saving.error,
    checking,
    saving: saving.busy,
    resumed,
    overtaken,
    obstacle,
    change(next) {
      if (!finished.current) update((last) => ({ base: live, ...last, draft: next(last?.draft) }));
    },
    save: () => obstacle ?? saving.run(save),
    rebase(merged) {
      saving.clearError();
      update((last) => ({ base: live, draft: redraft(merged, last!.draft, live.table) }));
    },
    leave() {
      if (finished.current) return;
      if (work) announce(work.sent && !overtaken ? words.edit.unconfirmed : words.edit.kept);
      onClose();
    },
    cancel() {
      finished.current = true;
      discard();
      onClose();
    },
  };
}
