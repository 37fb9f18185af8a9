import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Dialog } from "../ui/dialog.js";
import { SelectField } from "../ui/select-field.js";
import { words } from "../words/index.js";
import { applyTheme, preferences } from "./preferences.js";
import { UserField } from "./user-field.js";

export function PreferencesDialog({ onClose, onSignOut }: { onClose(): void; onSignOut(): void }): VNode {
  const [theme, setTheme] = useState(preferences.get("theme"));
  const choose = (chosen: string): void => {
    preferences.set("theme", chosen);
    applyTheme(chosen);
    setTheme(chosen);
  };
  const { system, ...themes } = words.shell.themes;
  return (
    <Dialog title={words.shell.preferences} onClose={onClose}>
      <div class="dialog-body stack">
        <UserField />
        <SelectField
          label={words.shell.theme}
          value={theme}
          options={[["", system], ...Object.entries(themes)]}
          onChange={choose}
        />
      </div>
      <footer>
        <button type="button" onClick={onSignOut}>
          {words.shell.signOut}
        </button>
      </footer>
    </Dialog>
  );
}
