import type { VNode } from "preact";
import type { ChannelReport } from "../../src/router/types.js";
import { Bar } from "../ui/bar.js";
import { percent } from "../words/format.js";
import { words } from "../words/index.js";

export function ShareGauge({ channel, colour }: { channel: ChannelReport; colour?: string }): VNode {
  return (
    <div class="gauge">
      <span>
        <b>{percent(channel.actualShare)}</b> {words.channels.actual}
      </span>
      <span>
        {percent(channel.share)} {words.channels.target}
      </span>
      <Bar value={channel.actualShare ?? 0} mark={channel.share} colour={colour} />
    </div>
  );
}
