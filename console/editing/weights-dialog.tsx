import type { VNode } from "preact";
import { useCallback, useMemo, useState } from "preact/hooks";
import type { Table } from "../../src/table/types.js";
import { ChannelSearch, matching } from "../ui/channel-search.js";
import { Empty } from "../ui/empty.js";
import { useShowMore } from "../ui/use-show-more.js";
import { words } from "../words/index.js";
import { weightedChannels, withTyped } from "./drafts.js";
import { EditDialog } from "./edit-dialog.js";
import { useEdit } from "./use-edit.js";
import { WeightRow } from "./weight-row.js";

const shortList = 10;

export function WeightsDialog({ onClose }: { onClose(): void }): VNode {
  const [typed, setTyped] = useState(new Map<string, string>());
  const [search, setSearch] = useState("");
  const propose = useCallback((base: Table) => withWeights(base, typed), [typed]);
  const edit = useEdit({ propose, onClose });
  const channels = useMemo(() => weightedChannels(edit.base.table), [edit.base]);
  const [shown, more] = useShowMore(matching(channels, search), shortList);
  return (
    <EditDialog title={words.edit.weights} edit={edit}>
      <p class="muted">{words.edit.weightsText}</p>
      {channels.length > shortList && <ChannelSearch value={search} onChange={setSearch} />}
      {shown.length === 0 && <Empty title={words.noMatch} />}
      {shown.map((channel) => (
        <WeightRow
          key={channel.id}
          channel={channel}
          typed={typed.get(channel.id)}
          onChange={(text) => setTyped((last) => new Map(last).set(channel.id, text))}
        />
      ))}
      {more}
    </EditDialog>
  );
}

function withWeights(base: Table, typed: Map<string, string>): Table | undefined {
  if (typed.size === 0) return undefined;
  const channels = weightedChannels(base).map((channel) =>
    typed.has(channel.id) ? withTyped(channel, { weight: typed.get(channel.id) }) : channel,
  );
  return { ...base, channels };
}
