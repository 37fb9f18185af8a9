import type { VNode } from "preact";
import { bind } from "../ui/bind.js";
import { TextField } from "../ui/text-field.js";
import { words } from "../words/index.js";
import type { DraftProps } from "./draft.js";
import { Section } from "./section.js";

export function AdvancedFields({ draft: { share, healthCheck }, onChange }: DraftProps): VNode {
  const bound = bind(share, (changed) => onChange({ share: { ...share, ...changed } }));
  const check = bind(healthCheck, (changed) => onChange({ healthCheck: { ...healthCheck, ...changed } }));
  const { form } = words;
  return (
    <Section title={form.advanced}>
      <div class="fields">
        <TextField label={form.leastShare} {...bound("min")} example="5%" />
        <TextField label={form.mostShare} {...bound("max")} example="80%" />
        <TextField label={form.healthUrl} {...check("url")} />
        <TextField label={form.healthEvery} {...check("every")} example="5s" />
      </div>
    </Section>
  );
}
