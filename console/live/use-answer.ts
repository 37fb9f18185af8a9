import { useEffect, useState } from "preact/hooks";
import { asServiceError, type ServiceError } from "../service/request.js";

interface Answer<T> {
  value?: T;
  error?: ServiceError;
}

/** Asks once for each new `ask`, and gives nothing until that one is answered. */
export function useAnswer<T>(ask: () => Promise<T>): Answer<T> {
  const [answer, setAnswer] = useState<Answer<T> & { to?: unknown }>({});
  useEffect(() => {
    let wanted = true;
    ask().then(
      (value) => wanted && setAnswer({ to: ask, value }),
      (error: unknown) => wanted && setAnswer({ to: ask, error: asServiceError(error) }),
    );
    return () => {
      wanted = false;
    };
  }, [ask]);
  return answer.to === ask ? answer : {};
}
