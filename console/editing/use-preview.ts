import { useEffect, useState } from "preact/hooks";
import type { Preview } from "../../src/router/types.js";
import type { Table } from "../../src/table/types.js";
import { api } from "../service/api.js";
import { asServiceError, type ServiceError } from "../service/request.js";

interface Checked {
  /** The table that the answer is about. */
  table?: Table;
  preview?: Preview;
  error?: ServiceError;
}

const typingPauseMs = 200;
export const retryPauseMs = 1_000;

/** Asks again after any failure that is not the table's own fault. */
export function usePreview(table: Table | undefined, locked: boolean): Checked {
  const [checked, setChecked] = useState<Checked>({});
  useEffect(() => {
    if (!table || locked) return setChecked({ table });
    let wanted = true;
    const ask = async (): Promise<void> => {
      const answer: Checked = await api.preview(table).then(
        (preview) => ({ preview }),
        (error: unknown) => ({ error: asServiceError(error) }),
      );
      if (!wanted) return;
      setChecked({ table, ...answer });
      if (answer.error?.mayPass) timer = setTimeout(ask, retryPauseMs);
    };
    let timer = setTimeout(ask, typingPauseMs);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [table, locked]);
  return checked;
}
