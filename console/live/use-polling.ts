import { useEffect, useMemo, useState } from "preact/hooks";
import { asServiceError, type ServiceError } from "../service/request.js";

interface Polled<T> {
  /** The last good answer, kept through errors. */
  value?: T;
  error?: ServiceError;
  /** Polls now, and resolves once the answer is shown. */
  refresh(): Promise<void>;
}

/** How long to wait between requests. After a temporary error, the wait is always short. */
export const pauses = { live: 500, slow: 3_000, once: Number.POSITIVE_INFINITY };

/** Polls, with one request at a time. A new `ask` restarts it, so `ask` must keep its identity between renders. */
export function usePolling<T>(ask: (last: T | undefined) => Promise<T>, pauseMs = pauses.live): Polled<T> {
  const [, redraw] = useState({});
  const polled = useMemo(() => {
    let queue = Promise.resolve();
    const state: Polled<T> = {
      refresh(): Promise<void> {
        queue = queue.then(async () => {
          try {
            state.value = await ask(state.value);
            state.error = undefined;
          } catch (error) {
            state.error = asServiceError(error);
          }
          redraw({});
        });
        return queue;
      },
    };
    return state;
  }, [ask]);

  useEffect(() => {
    let wanted = true;
    const poll = async (): Promise<void> => {
      if (!wanted) return;
      await polled.refresh();
      if (pauseMs !== pauses.once) setTimeout(poll, pauseMs);
      else if (polled.error?.mayPass) setTimeout(poll, pauses.slow);
    };
    poll();
    return () => {
      wanted = false;
    };
  }, [polled, pauseMs]);
  return polled;
}
