export type Fields = Record<string, unknown>;

/** Whether this is a plain object, as opposed to a list, a date or the like. */
export function isMapping(value: unknown): value is Fields {
  return Object.prototype.toString.call(value) === "[object Object]";
}

/** Whether a value is the same as some plain JSON. On a table, this is several times quicker than `isDeepStrictEqual`. */
export function isSameJson(json: unknown, value: unknown): boolean {
  if (json === value) return true;
  if (typeof json !== "object" || typeof value !== "object") return false;
  if (Array.isArray(json))
    return (
      Array.isArray(value) &&
      json.length === value.length &&
      json.every((item, at) => isSameJson(item, value[at]))
    );
  if (!isMapping(json) || !isMapping(value)) return false;
  const keys = Object.keys(json);
  return (
    keys.every((key) => Object.hasOwn(value, key) && isSameJson(json[key], value[key])) &&
    keys.length === Object.keys(value).length
  );
}
