type Preference = "language" | "theme" | "user";

/** What this browser remembers. Empty text means no choice was made. */
export const preferences = {
  get: (name: Preference): string => localStorage.getItem(`paydraw.${name}`) ?? "",
  set: (name: Preference, value: string): void => localStorage.setItem(`paydraw.${name}`, value),
};

export function applyTheme(theme: string): void {
  document.documentElement.style.colorScheme = theme;
}
