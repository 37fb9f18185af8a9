import type { VNode } from "preact";
import type { ChannelExplanation } from "../../src/router/types.js";
import { Findings } from "../channels/findings.js";
import { StatePill } from "../channels/state-pill.js";
import { CapProgress } from "../channels/usage.js";
import { writeSetting } from "../history/settings.js";
import { useLive } from "../live/context.js";
import { Bar } from "../ui/bar.js";
import { figure, latency, percent } from "../words/format.js";
import { words } from "../words/index.js";

export function ExplanationRow({ channel }: { channel: ChannelExplanation }): VNode {
  const { id, name, state, eligible, reason, tier, steps, weight, share, conversionRate, medianTimeToPayMs } =
    channel;
  return (
    <tr>
      <th scope="row">
        <bdi>{name}</bdi>
        <small>{[id, tier && words.trial.tier(tier)].filter(Boolean).join(" · ")}</small>
      </th>
      <td class="state">
        <StatePill state={state} />
      </td>
      <td class="share">
        {eligible ? (
          <div class="gauge">
            <b>{percent(share)}</b>
            <Bar value={share} colour="var(--accent)" />
          </div>
        ) : (
          <span class="muted">{words.trial.out}</span>
        )}
      </td>
      <td class="why">
        {reason && <p>{words.reason(reason)}</p>}
        {reason && !eligible && <Limit id={id} reason={reason} />}
        {eligible && (
          <ol class="steps">
            {steps.map((step, index) => (
              <li key={step.name}>
                <b>{figure(step.value)}</b> {index === 0 ? words.trial.base : words.reason(step.name)}
                {step.detail && <small>{words.reason(step.detail)}</small>}
              </li>
            ))}
            {steps.length > 1 && (
              <li class="product">
                <b>{figure(weight)}</b> {words.trial.weight}
              </li>
            )}
          </ol>
        )}
        {conversionRate !== undefined && (
          <small>
            {words.labelled(words.channels.conversion, percent(conversionRate))}
            {medianTimeToPayMs !== undefined && ` · ${words.channels.timeToPay(latency(medianTimeToPayMs))}`}
          </small>
        )}
        <Findings findings={channel.findings} />
      </td>
    </tr>
  );
}

/** The setting that a reason for leaving a channel out refers to. */
function Limit({ id, reason }: { id: string; reason: string }): VNode | null {
  const { fleet, nameOf } = useLive();
  if (reason.startsWith("has ") && /\bcap\b/.test(reason)) {
    const caps = fleet.status.channels.find((channel) => channel.id === id)?.caps ?? [];
    return (
      <>
        {caps.map((cap) => (
          <CapProgress key={`${cap.per} ${cap.currency}`} cap={cap} />
        ))}
      </>
    );
  }
  const accepts = fleet.table.channels.find((channel) => channel.id === id)?.accepts;
  if (!accepts || !/^(does not accept|needs)/.test(reason)) return null;
  return <small>{words.labelled(words.fields.accepts, writeSetting(["accepts"], accepts, nameOf))}</small>;
}
