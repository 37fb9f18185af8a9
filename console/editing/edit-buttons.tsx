import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { ChannelDialog } from "../channel-form/channel-dialog.js";
import { useLive } from "../live/context.js";
import type { Fleet } from "../live/fleet.js";
import { Button } from "../ui/button.js";
import { saveFile } from "../ui/save-file.js";
import { words } from "../words/index.js";
import { SettingsDialog } from "./settings-dialog.js";
import { UploadDialog } from "./upload-dialog.js";
import { WeightsDialog } from "./weights-dialog.js";

const dialogs = {
  settings: SettingsDialog,
  upload: UploadDialog,
  add: ChannelDialog,
  weights: WeightsDialog,
};
type Name = keyof typeof dialogs;

export function EditButtons(): VNode {
  const { fleet, locked } = useLive();
  const [open, setOpen] = useState<Name>();
  const Open = open && dialogs[open];
  return (
    <>
      <div class="row edit-buttons">
        <button type="button" onClick={() => downloadTable(fleet)}>
          {words.edit.download}
        </button>
        {(Object.keys(dialogs) as Name[]).map((name) => (
          <Button
            key={name}
            class={name === "weights" ? "primary" : undefined}
            disabled={locked}
            onClick={() => setOpen(name)}
          >
            {words.edit[name]}
          </Button>
        ))}
      </div>
      {Open && <Open onClose={() => setOpen(undefined)} />}
    </>
  );
}

/** Saves the table as JSON, which an upload and the command both read as it is. */
function downloadTable({ table, version, status }: Fleet): void {
  const file = new Blob([JSON.stringify(table, null, 2), "\n"], { type: "application/json" });
  saveFile(`${status.pool}-v${version}.json`, file);
}
