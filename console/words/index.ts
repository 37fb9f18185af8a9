import { preferences } from "../shell/preferences.js";
import { chinese } from "./chinese.js";
import { english } from "./english.js";

const language = preferences.get("language") || navigator.language;

export const words = language.startsWith("zh") ? chinese : english;

export function switchLanguage(): void {
  preferences.set("language", words.otherLanguage.locale);
  location.reload();
}
