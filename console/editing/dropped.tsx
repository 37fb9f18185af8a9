import type { VNode } from "preact";
import type { TableChange } from "../../src/table/changes.js";
import { useChannelName } from "../live/context.js";
import { Notice } from "../ui/notice.js";
import { fieldLabel } from "../words/field-label.js";
import { someNames } from "../words/format.js";
import { words } from "../words/index.js";

/** What the table has and an uploaded file lacks, with the channels that would lose each thing. */
export function Dropped({ changes }: { changes: TableChange[] }): VNode | null {
  const nameOf = useChannelName();
  const losers = new Map<string, string[]>();
  for (const { channel, field, to } of changes) {
    // A lost status is a channel that reopens, which has a warning of its own.
    if (to !== undefined || field === "status") continue;
    const label = field === undefined ? words.upload.droppedChannels : fieldLabel(field);
    if (!losers.has(label)) losers.set(label, []);
    if (channel !== undefined) losers.get(label)!.push(nameOf(channel));
  }
  if (losers.size === 0) return null;
  return (
    <Notice tone="warn" title={words.upload.dropped}>
      <ul>
        {[...losers].map(([label, names]) => (
          <li key={label}>{names.length > 0 ? words.upload.droppedField(label, someNames(names)) : label}</li>
        ))}
      </ul>
    </Notice>
  );
}
