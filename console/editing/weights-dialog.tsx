import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Channel, Table } from "../../src/table/types.js";
import { weightedChannels } from "../../src/table/weights.js";
import { StatePill } from "../channels/state-pill.js";
import { labelOf } from "../live/names.js";
import { ChannelSearch, matching } from "../ui/channel-search.js";
import { Empty } from "../ui/empty.js";
import { useShowMore } from "../ui/use-show-more.js";
import { words } from "../words/index.js";
import { withTyped } from "./drafts.js";
import { EditDialog } from "./edit-dialog.js";
import { useEdit } from "./use-edit.js";

/** As typed, by channel id. */
type Weights = Map<string, string>;

const shortList = 10;

export function WeightsDialog({ onClose }: { onClose(): void }): VNode {
  const [search, setSearch] = useState("");
  const edit = useEdit({ form: "weights", propose: withWeights, redraft: typedWeights, onClose });
  const channels = useMemo(() => weightedChannels(edit.base.table), [edit.base.table]);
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
          typed={edit.draft?.get(channel.id)}
          onChange={(text) => edit.change((last) => new Map(last).set(channel.id, text))}
        />
      ))}
      {more}
    </EditDialog>
  );
}

function typedWeights({ channels }: Table, typed: Weights): Weights {
  return new Map(channels.filter(({ id }) => typed.has(id)).map(({ id, weight = "" }) => [id, `${weight}`]));
}

function withWeights(base: Table, typed: Weights | undefined): Table | undefined {
  if (!typed?.size) return undefined;
  const channels = weightedChannels(base).map((channel) =>
    typed.has(channel.id) ? withTyped(channel, { weight: typed.get(channel.id) }) : channel,
  );
  return { ...base, channels };
}

interface RowProps {
  channel: Channel;
  typed: string | undefined;
  onChange(text: string): void;
}

function WeightRow({ channel, typed, onChange }: RowProps): VNode {
  const { id, name = id, fee, weight, status = "active" } = channel;
  return (
    <label class="weight-row">
      <span>
        <bdi>{name}</bdi>
        <small>{[id, fee].filter(Boolean).join(" · ")}</small>
      </span>
      {status !== "active" && <StatePill state={status} />}
      <input
        inputMode="decimal"
        aria-label={words.edit.weightOf(labelOf(channel))}
        value={typed ?? Number(weight!.toPrecision(7))}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
    </label>
  );
}
