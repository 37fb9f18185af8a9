import type { VNode } from "preact";
import { useCallback, useState } from "preact/hooks";
import type { Table } from "../../src/table/types.js";
import { useAnswer } from "../live/use-answer.js";
import { api } from "../service/api.js";
import { Checkbox } from "../ui/checkbox.js";
import { ErrorNotice } from "../ui/error-notice.js";
import { Loading } from "../ui/loading.js";
import { SelectField } from "../ui/select-field.js";
import { words } from "../words/index.js";
import { Dropped } from "./dropped.js";
import { EditDialog } from "./edit-dialog.js";
import { useEdit } from "./use-edit.js";

export function UploadDialog({ onClose }: { onClose(): void }): VNode {
  const [file, setFile] = useState<File>();
  const [encoding, setEncoding] = useState("utf-8");
  const [keep, setKeep] = useState(false);
  const { value: sheet, error } = useAnswer(
    useCallback(async () => file && api.readSheet(file, encoding), [file, encoding]),
  );
  const propose = useCallback((base: Table) => (sheet && keep ? layOver(base, sheet) : sheet), [sheet, keep]);
  const edit = useEdit({ propose, onClose });
  const { upload } = words;
  return (
    <EditDialog title={words.edit.upload} edit={edit}>
      <p class="muted">{upload.text}</p>
      <label class="field">
        {upload.file}
        <input
          type="file"
          accept=".csv,.tsv,.xlsx,.yaml,.yml,.json"
          // Otherwise choosing the same file again, once it is corrected, would count as no change.
          onClick={(event) => {
            event.currentTarget.value = "";
            setFile(undefined);
          }}
          onChange={(event) => setFile(event.currentTarget.files?.[0])}
        />
      </label>
      <SelectField
        label={upload.encoding}
        value={encoding}
        options={Object.entries(upload.encodings)}
        onChange={setEncoding}
        hint={upload.encodingHint}
      />
      <Checkbox label={upload.keep} checked={keep} onChange={setKeep} />
      {error ? <ErrorNotice error={error} /> : file && !sheet && <Loading />}
      {edit.preview && !edit.overtaken && <Dropped changes={edit.preview.changes} />}
    </EditDialog>
  );
}

/** The sheet says which channels there are; whatever else it does not say stays as in `base`. */
function layOver(base: Table, sheet: Table): Table {
  const known = new Map(base.channels.map((channel) => [channel.id, channel]));
  const channels = sheet.channels.map((channel) => ({ ...known.get(channel.id), ...channel }));
  return { ...base, ...sheet, channels };
}
