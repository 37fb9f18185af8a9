import { render } from "preact";
import { App } from "./shell/app.js";
import { applyTheme, preferences } from "./shell/preferences.js";
import { words } from "./words/index.js";

document.documentElement.lang = words.locale;
applyTheme(preferences.get("theme"));
render(<App />, document.body);
