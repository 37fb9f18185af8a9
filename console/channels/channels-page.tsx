import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Table } from "../../src/table/types.js";
import { ChannelDialog } from "../channel-form/channel-dialog.js";
import { ChartCard } from "../chart/chart-card.js";
import { EditButtons } from "../editing/edit-buttons.js";
import { Timeline } from "../history/timeline.js";
import { useLive } from "../live/context.js";
import type { Fleet } from "../live/fleet.js";
import { setAddress, useAddress, useChoice } from "../shell/route.js";
import { ChannelSearch, matching } from "../ui/channel-search.js";
import { Empty } from "../ui/empty.js";
import { PageHeading } from "../ui/page-heading.js";
import { useShowMore } from "../ui/use-show-more.js";
import { words } from "../words/index.js";
import { ChannelTable } from "./channel-table.js";
import { coverageOf } from "./coverage.js";
import { DemoPanel } from "./demo-panel.js";
import { StateFilter, stateChoices } from "./state-filter.js";

/** A shorter list is taken in at a glance, and needs no search. */
const fewChannels = 8;

export function ChannelsPage(): VNode {
  const { fleet, canEdit } = useLive();
  const { channels, pool, strategy, version } = fleet.status;
  const { search = "" } = useAddress();
  const [state, setState] = useChoice("state", stateChoices);
  const [editing, setEditing] = useState<string>();

  // A row that was just held or resumed stays until the filter changes, so that no other moves into its place.
  const toggled = useMemo(() => new Set<string>(), [state, search]);

  const filtered = channels.length > fewChannels;
  const listed = filtered
    ? matching(channels, search).filter(
        (channel) => state === "all" || channel.state === state || toggled.has(channel.id),
      )
    : channels;
  const [shown, more] = useShowMore(listed, 15);
  const facts = [words.channels.pool(pool), words.strategies[strategy], words.version(version)];
  return (
    <>
      {fleet.session.demo && canEdit && <DemoPanel />}
      <PageHeading title={headline(fleet)} text={facts.join(" · ")}>
        {canEdit && <EditButtons />}
      </PageHeading>
      <section class="card" aria-label={words.shell.pages.channels}>
        {filtered && (
          <header>
            <StateFilter channels={channels} value={state} onChange={setState} />
            <ChannelSearch value={search} onChange={(search) => setAddress({ search })} />
          </header>
        )}
        {shown.length > 0 ? (
          <ChannelTable channels={shown} onEdit={setEditing} onToggle={(id) => toggled.add(id)} />
        ) : (
          <Empty title={words.noMatch} text={words.channels.noMatchText} />
        )}
        {more}
        {hasConditions(fleet.table) && <small class="footnote">{words.channels.targetNote}</small>}
      </section>
      {fleet.session.merchant === undefined ? (
        <div class="split">
          <ChartCard channels={listed} />
          <Timeline />
        </div>
      ) : (
        <Timeline />
      )}
      {editing !== undefined && <ChannelDialog id={editing} onClose={() => setEditing(undefined)} />}
    </>
  );
}

/** Whether anything but a payment's method decides which channels it may use. */
function hasConditions({ rules = [], channels }: Table): boolean {
  return (
    rules.length > 0 ||
    channels.some(({ accepts = {} }) => Object.keys(accepts).some((key) => key !== "method"))
  );
}

function headline(fleet: Fleet): string {
  if (coverageOf(fleet) === "none") return words.shell.coverage.none;
  const { channels } = fleet.status;
  const active = channels.filter(({ state }) => state === "active").length;
  return active === channels.length
    ? words.channels.allWell(active)
    : words.channels.someActive(active, channels.length);
}
