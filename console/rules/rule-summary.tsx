import type { VNode } from "preact";
import type { Rule } from "../../src/table/types.js";
import { writeSetting } from "../history/settings.js";
import { useLive } from "../live/context.js";
import { words } from "../words/index.js";

export function RuleSummary({ rule: { name, when, use }, place }: { rule: Rule; place: number }): VNode {
  const { nameOf } = useLive();
  const { rules } = words;
  return (
    <div class="rule-summary">
      <strong>{name ? `${place + 1}. ${name}` : rules.numbered(place + 1)}</strong>
      <dl>
        <dt>{words.fields.when}</dt>
        <dd>
          {when && Object.keys(when).length > 0 ? writeSetting(["when"], when, nameOf) : rules.anyPayment}
        </dd>
        {use.map((tier, index) => (
          <>
            <dt>{words.trial.tier(index + 1)}</dt>
            <dd>{writeSetting(["use"], [tier], nameOf)}</dd>
          </>
        ))}
      </dl>
    </div>
  );
}
