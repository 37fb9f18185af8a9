// Services under different prefixes of one origin have different tokens.
const key = `paydraw.token:${location.pathname}`;

/** Kept for this tab alone, so that closing the tab signs out. */
export const token = {
  get: (): string | null => sessionStorage.getItem(key),
  set: (value: string): void => sessionStorage.setItem(key, value),
  forget: (): void => sessionStorage.removeItem(key),
};

/** Moves the token of a `#token=…` link out of the address bar. Says whether there was one. */
export function takeTokenFromLink(): boolean {
  // A plus sign is part of a base64 token, not a space.
  const linked = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token");
  if (linked === null) return false;
  token.set(linked);
  history.replaceState(null, "", location.pathname + location.search);
  return true;
}
