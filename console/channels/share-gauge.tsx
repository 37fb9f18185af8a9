import type { VNode } from "preact";
import type { ChannelReport } from "../../src/router/types.js";
import { useLive } from "../live/context.js";
import { Bar } from "../ui/bar.js";
import { age, percent } from "../words/format.js";
import { words } from "../words/index.js";

export function ShareGauge({ channel, colour }: { channel: ChannelReport; colour?: string }): VNode {
  const { seenAt } = useLive().fleet;
  const { channels } = words;
  // The row's success rate and latency are as old as this.
  const idle = channel.lastUsedAt && age(channel.lastUsedAt, seenAt);
  const compared = comparable(channel);
  const { actualShare } = compared ?? channel;
  return (
    <div class="gauge">
      <span>
        <b>{percent(actualShare)}</b> {compared ? channels.actual : channels.ofAll}
      </span>
      {compared && (
        <span>
          {percent(compared.share)} {channels.target}
        </span>
      )}
      <Bar value={actualShare ?? 0} mark={compared?.share} colour={colour} />
      {channel.methods?.map(({ method, share }) => (
        <small key={method}>
          {compared ? channels.ofMethod(method) : channels.methodTarget(percent(share), method)}
        </small>
      ))}
      {idle && <small>{channels.lastUsed(idle)}</small>}
    </div>
  );
}

/** An actual share and a target that are parts of the same payments, if the channel has such a pair. */
function comparable(channel: ChannelReport): Pick<ChannelReport, "share" | "actualShare"> | undefined {
  if (!channel.methods) return channel;
  const [only, ...others] = channel.methods;
  const isUnknown = only!.actualShare === undefined && !!channel.actualShare;
  return others.length > 0 || isUnknown ? undefined : only;
}
