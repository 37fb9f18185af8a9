import type { VNode } from "preact";
import type { ChannelReport } from "../../src/router/types.js";
import type { Channel } from "../../src/table/types.js";
import { writeSetting } from "../history/settings.js";
import { useLive } from "../live/context.js";
import { labelOf } from "../live/names.js";
import { Button } from "../ui/button.js";
import { figure, latency, percent } from "../words/format.js";
import { words } from "../words/index.js";
import { Findings } from "./findings.js";
import { MaintenanceButton } from "./maintenance-button.js";
import { ShareGauge } from "./share-gauge.js";
import { StatePill } from "./state-pill.js";
import { CapProgress, RebateProgress } from "./usage.js";

interface Props {
  channel: ChannelReport;
  /** Missing for a moment, when the status is of another version than the table. */
  settings: Channel | undefined;
  /** The colour of its line in the chart, if it has one. */
  colour: string | undefined;
  onEdit(): void;
  onToggle(): void;
}

export function ChannelRow({ channel, settings, colour, onEdit, onToggle }: Props): VNode {
  const { canEdit, locked, nameOf } = useLive();
  const { id, name, provider, fee, state, caps, rebate, conversionRate, medianTimeToPayMs, findings } =
    channel;
  const merchants = channel.merchant && writeSetting(["merchant"], channel.merchant, nameOf);
  return (
    <>
      <tr class={state}>
        <th scope="row">
          <bdi>{name}</bdi>
          <small>{[id, merchants, provider, fee].filter(Boolean).join(" · ")}</small>
        </th>
        <td class="state">
          <StatePill state={state} />
          <small>{stateReason(channel, settings)}</small>
        </td>
        <td data-label={words.fields.weight}>{figure(channel.weight)}</td>
        <td class="share" data-heading={words.channels.share}>
          <ShareGauge channel={channel} colour={colour} />
        </td>
        <td data-label={words.channels.success}>{percent(channel.successRate)}</td>
        <td class="conversion" data-label={words.channels.conversion}>
          {percent(conversionRate)}
          {medianTimeToPayMs !== undefined && (
            <small>{words.channels.timeToPay(latency(medianTimeToPayMs))}</small>
          )}
        </td>
        <td data-label={words.channels.latency}>{latency(channel.p95LatencyMs)}</td>
        <td class="limits">
          {caps.map((cap) => (
            <CapProgress key={`${cap.per} ${cap.currency}`} cap={cap} />
          ))}
          {settings?.rateLimit && (
            <small>
              {words.labelled(
                words.fields.rateLimit,
                writeSetting(["rateLimit"], settings.rateLimit, nameOf),
              )}
            </small>
          )}
          {rebate && <RebateProgress rebate={rebate} />}
        </td>
        {canEdit && (
          <td class="actions">
            {settings && settings.status !== "disabled" && (
              <MaintenanceButton channel={settings} onToggle={onToggle} />
            )}
            <Button
              aria-label={words.channels.editLabel(labelOf(channel))}
              disabled={locked || !settings}
              onClick={onEdit}
            >
              {words.channels.edit}
            </Button>
          </td>
        )}
      </tr>
      {!!findings?.length && (
        <tr class={`findings ${state}`}>
          <td colSpan={canEdit ? 9 : 8}>
            <Findings findings={findings} />
          </td>
        </tr>
      )}
    </>
  );
}

/** Why a channel is not active, or what will bring it back. */
function stateReason({ state, reason }: ChannelReport, settings?: Channel): string | undefined {
  const reasons = words.stateReasons;
  switch (state) {
    case "active":
      return undefined;
    case "maintenance":
      return reason === "in maintenance" ? reasons.maintenance : reasons.scheduled;
    case "closed":
      return settings?.hours ? reasons.closed(settings.hours) : words.reason(reason!);
    case "ejected":
      return reason && words.reason(reason);
    default:
      return reasons[state];
  }
}
