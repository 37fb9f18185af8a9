import { z } from "zod";
import { checked, invalid, type Problem } from "../../../errors.js";
import { isMapping } from "../../../table/json.js";
import { quote, suggestion } from "../../../table/wording.js";

/** A whole number in a URL's query. */
export const wholeText = z
  .string()
  .regex(/^\d{1,15}$/, "must be a whole number")
  .transform(Number)
  .meta({ type: "integer", pattern: undefined });

/** A filter that is either on or left out. `false` is refused, since it could be read as asking for the opposite. */
export const flagText = z
  .literal("true", "must be true, or left out")
  .transform(() => true)
  .optional();

/** Most languages write an unset field as null. A null amount stays, to be refused: it may have been NaN. */
export function fieldsIn(body: unknown = {}): unknown {
  if (!isMapping(body)) return body;
  for (const key in body) if (body[key] === null && key !== "amount") delete body[key];
  // PHP has one type for lists and maps, and writes an empty one as a list.
  if (Array.isArray(body.attributes) && body.attributes.length === 0) body.attributes = {};
  return body;
}

/** Refuses a parameter that is not in `shape`: a filter that was silently ignored would give a wrong answer. */
export function queryReader(shape: z.ZodRawShape = {}): (query: unknown) => Record<string, unknown> {
  const known = Object.keys(shape);
  const schema = z.object(shape);
  const listed = known.length > 0 ? `; this route takes ${known.join(", ")}` : "; this route takes none";

  const problemWith = ([field, value]: [string, unknown]): Problem | undefined => {
    if (known.includes(field)) return Array.isArray(value) ? { field, message: "is given twice" } : undefined;
    return { message: `unknown query parameter ${quote(field)}${suggestion(field, known) || listed}` };
  };
  return (query) => {
    for (const parameter of Object.entries(query as object)) {
      const problem = problemWith(parameter);
      if (problem) throw invalid("invalid_input", [problem]);
    }
    return known.length > 0 ? checked(schema, query) : {};
  };
}
