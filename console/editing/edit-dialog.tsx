import type { ComponentChildren, VNode } from "preact";
import { Banners } from "../shell/banners.js";
import { Dialog } from "../ui/dialog.js";
import { Form } from "../ui/form.js";
import { words } from "../words/index.js";
import { Conflict } from "./conflict.js";
import { Review } from "./review.js";
import type { Edit } from "./use-edit.js";

interface Props {
  title: string;
  edit: Edit;
  /** The fields, which stand beside the preview. */
  children?: ComponentChildren;
}

export function EditDialog({ title, edit, children }: Props): VNode {
  const save = edit.preview?.reopens.length ? words.edit.saveAndReopen : words.edit.save;
  return (
    <Dialog title={title} wide={children !== undefined} onClose={edit.close}>
      <Form class="edit" onSubmit={edit.save}>
        <div class="edit-panes">
          {children && <div class="dialog-body stack">{children}</div>}
          <section class="dialog-body stack review" aria-label={words.edit.preview} aria-busy={edit.checking}>
            <Banners />
            {edit.overtaken ? <Conflict edit={edit} /> : <Review edit={edit} />}
          </section>
        </div>
        <footer>
          <button type="button" onClick={edit.close}>
            {words.cancel}
          </button>
          <button type="submit" class="primary" disabled={!edit.canSave} aria-busy={edit.saving}>
            {edit.saving ? words.edit.saving : save}
          </button>
        </footer>
      </Form>
    </Dialog>
  );
}
