import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Form } from "../ui/form.js";
import { Notice } from "../ui/notice.js";
import { TextField } from "../ui/text-field.js";
import { words } from "../words/index.js";
import { LanguageButton } from "./language-button.js";
import logo from "./logo.svg";
import { UserField } from "./user-field.js";

export function SignIn({ refused, onSignIn }: { refused: boolean; onSignIn(token: string): void }): VNode {
  const [typed, setTyped] = useState("");
  const { title, token, tokenHint, submit } = words.signIn;
  return (
    <main class="gate">
      <Form class="card stack" onSubmit={() => onSignIn(typed.trim())}>
        <img src={logo} alt="" width={40} height={40} />
        <h1>{title}</h1>
        {refused && <Notice tone="bad">{words.signIn.refused}</Notice>}
        <TextField
          label={token}
          hint={tokenHint}
          value={typed}
          onChange={setTyped}
          type="password"
          required
        />
        <UserField />
        <button type="submit" class="primary">
          {submit}
        </button>
      </Form>
      <LanguageButton />
    </main>
  );
}
