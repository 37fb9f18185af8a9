import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import type { Table } from "../../src/table/types.js";
import { api } from "../service/api.js";
import { asServiceError, type ServiceError } from "../service/request.js";
import { Checkbox } from "../ui/checkbox.js";
import { ErrorNotice } from "../ui/error-notice.js";
import { Loading } from "../ui/loading.js";
import { Notice } from "../ui/notice.js";
import { SelectField } from "../ui/select-field.js";
import { words } from "../words/index.js";
import { EditDialog } from "./edit-dialog.js";
import { useEdit } from "./use-edit.js";
import { retryPauseMs } from "./use-preview.js";

interface Choices {
  file?: File;
  encoding: string;
  keep: boolean;
}

/** The service's answer to the choices is the table that they make, or an error. */
interface Upload {
  choices: Choices;
  table?: Table;
  error?: ServiceError;
}

const untouched: Upload = { choices: { encoding: "utf-8", keep: false } };
const propose = (_: Table, upload: Upload | undefined): Table | undefined => upload?.table;
const redraft = (table: Table, upload: Upload): Upload => (upload.table ? { ...upload, table } : upload);

export function UploadDialog({ onClose }: { onClose(): void }): VNode {
  const edit = useEdit({ form: "upload", propose, redraft, onClose });
  const { choices, table, error } = edit.draft ?? untouched;
  const choose = (changed: Partial<Choices>): void =>
    edit.change((last = untouched) => ({ choices: { ...last.choices, ...changed } }));
  // The browser refuses to send a file that has changed on disk since it was chosen, so a copy is kept.
  const chooseFile = async (file: File | undefined): Promise<void> =>
    choose({ file: file && new File([await file.arrayBuffer()], file.name) });

  useEffect(() => {
    const { file, ...options } = choices;
    if (!file || table || (error && !error.mayPass)) return;
    const read = async (): Promise<void> => {
      const answer = await api.readSheet(file, { ...options, version: edit.base.version }).then(
        (table) => ({ table }),
        (error: unknown) => ({ error: asServiceError(error) }),
      );
      if (wanted)
        edit.change((last = untouched) => (last.choices === choices ? { choices, ...answer } : last));
    };
    let wanted = true;
    const timer = setTimeout(read, error ? retryPauseMs : 0);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [edit.draft]);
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
            choose({ file: undefined });
          }}
          onChange={(event) => chooseFile(event.currentTarget.files?.[0])}
        />
      </label>
      {edit.resumed && choices.file && <small>{choices.file.name}</small>}
      <SelectField
        label={upload.encoding}
        value={choices.encoding}
        options={Object.entries(upload.encodings)}
        onChange={(encoding) => choose({ encoding })}
        hint={upload.encodingHint}
      />
      <Checkbox label={upload.keep} checked={choices.keep} onChange={(keep) => choose({ keep })} />
      {error?.mayPass && <Notice tone="warn">{words.edit.retrying}</Notice>}
      {error && !error.mayPass && <ErrorNotice error={error} />}
      {!error && choices.file && !table && <Loading />}
    </EditDialog>
  );
}
