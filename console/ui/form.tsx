import type { ComponentChildren, VNode } from "preact";
import { words } from "../words/index.js";

interface Props {
  class: string;
  onSubmit(): void;
  onInput?(): void;
  children: ComponentChildren;
}

/** A form that stays on the page when it is submitted. */
export function Form({ onSubmit, ...rest }: Props): VNode {
  const submit = (event: Event): void => {
    event.preventDefault();
    const form = event.currentTarget as HTMLFormElement;
    for (const field of form.querySelectorAll<HTMLInputElement>("input, select")) {
      field.setCustomValidity("");
      if (field.validity.valid) continue;
      // The browser's own message would be in its language, which need not be the console's.
      field.setCustomValidity(field.validity.valueMissing ? words.errors.required : words.errors.incomplete);
      // The message shows only if the field is in sight.
      field.closest("details")?.setAttribute("open", "");
    }
    if (form.reportValidity()) onSubmit();
  };
  const clear = ({ target }: Event): void => (target as HTMLInputElement).setCustomValidity("");
  return <form noValidate onSubmit={submit} onInputCapture={clear} {...rest} />;
}
