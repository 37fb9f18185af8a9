import { useState } from "preact/hooks";

/** Unsaved work by the name of its form. It outlives the form, so that Escape or Back loses nothing. */
const unsaved = new Map<string, unknown>();

addEventListener("beforeunload", (event) => unsaved.size > 0 && event.preventDefault());

export const forgetDrafts = (): void => unsaved.clear();

interface Kept<Work> {
  work: Work | undefined;
  /** The form opened with work from an earlier visit. */
  resumed: boolean;
  update(next: (last: Work | undefined) => Work): void;
  discard(): void;
}

export function useDraft<Work>(form: string): Kept<Work> {
  const read = (): Work | undefined => unsaved.get(form) as Work | undefined;
  const [work, setWork] = useState(read);
  const [resumed] = useState(work !== undefined);
  return {
    work,
    resumed,
    update(next) {
      unsaved.set(form, next(read()));
      setWork(read());
    },
    discard: () => void unsaved.delete(form),
  };
}
