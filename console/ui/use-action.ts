import { useState } from "preact/hooks";
import { asServiceError, type ServiceError } from "../service/request.js";

interface Action {
  busy: boolean;
  error: ServiceError | undefined;
  /** Does nothing while busy, so a double click acts once. */
  run(work: () => Promise<unknown>): Promise<void>;
  clearError(): void;
}

export function useAction(): Action {
  const [{ busy, error }, setState] = useState<{ busy: boolean; error?: ServiceError }>({ busy: false });
  return {
    busy,
    error,
    clearError: () => setState({ busy }),
    async run(work) {
      if (busy) return;
      setState({ busy: true });
      try {
        await work();
        setState({ busy: false });
      } catch (thrown) {
        setState({ busy: false, error: asServiceError(thrown) });
      }
    },
  };
}
