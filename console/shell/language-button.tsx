import type { VNode } from "preact";
import { switchLanguage, words } from "../words/index.js";

export function LanguageButton(): VNode {
  return (
    <button type="button" class="quiet" lang={words.otherLanguage.locale} onClick={switchLanguage}>
      {words.otherLanguage.name}
    </button>
  );
}
