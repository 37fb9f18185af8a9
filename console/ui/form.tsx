import type { ComponentChildren, VNode } from "preact";

interface Props {
  class: string;
  onSubmit(): void;
  children: ComponentChildren;
}

/** A form that stays on the page when it is submitted. */
export function Form({ onSubmit, ...rest }: Props): VNode {
  const submit = (event: Event): void => {
    event.preventDefault();
    onSubmit();
  };
  return <form onSubmit={submit} {...rest} />;
}
