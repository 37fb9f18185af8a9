import { expect } from "vitest";
import { PaydrawError, type Problem } from "../../src/errors.js";

/** The problems of the `invalid_table` error that `action` must end in. */
export async function problemsOf(action: () => unknown): Promise<Problem[]> {
  const error = await (async () => action())().then(
    () => undefined,
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(PaydrawError);
  expect(error.code).toBe("invalid_table");
  return error.problems;
}
