import type { HistoryEntry } from "../../src/router/types.js";
import type { Rule } from "../../src/table/types.js";
import type { NameOf } from "../live/names.js";
import { words } from "../words/index.js";
import type { Difference } from "./differences.js";
import { isWholeChannel } from "./differences.js";
import { settingLabel, writeSetting } from "./settings.js";

interface Description {
  subject: string;
  from?: string;
  to?: string;
}

export function describeChange({ path, from, to, isOrder, place }: Difference, nameOf: NameOf): Description {
  const { history } = words;
  if (isOrder) {
    const ofRules = path[0] === "rules";
    const writeItem = (item: unknown): string =>
      ofRules ? ((item as Rule).name ?? writeSetting(path, item, nameOf)) : nameOf(item as string);
    const write = (items: unknown): string => (items as unknown[]).map(writeItem).join("; ");
    const order = ofRules ? history.ruleOrder : words.fields.channels;
    return { subject: place ? history.fromPlace(order, place + 1) : order, from: write(from), to: write(to) };
  }
  const write = (value: unknown): string | undefined =>
    value === undefined ? undefined : writeSetting(path, value, nameOf);
  const label = place === undefined ? settingLabel(path, nameOf) : words.rules.numbered(place + 1);
  const verb = to === undefined ? "removed" : from === undefined ? "added" : undefined;
  const subject = !verb
    ? label
    : isWholeChannel(path)
      ? history.channel[verb](label)
      : words.labelled(label, history.setting[verb]);
  return { subject, from: write(from), to: write(to) };
}

export function actionOf({ action, rolledBackTo }: HistoryEntry): string {
  return rolledBackTo === undefined
    ? words.history.actions[action]
    : words.history.rolledBackTo(rolledBackTo);
}
