import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { limits } from "../../src/limits.js";
import { TextField } from "../ui/text-field.js";
import { words } from "../words/index.js";
import { preferences } from "./preferences.js";

export function UserField(): VNode {
  const [user, setUser] = useState(preferences.get("user"));
  const change = (name: string): void => {
    preferences.set("user", name);
    setUser(name);
  };
  return (
    <TextField
      label={words.shell.user}
      hint={words.shell.userHint}
      maxLength={limits.userNameLength}
      value={user}
      onChange={change}
    />
  );
}
