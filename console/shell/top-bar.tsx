import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { coverageWarning } from "../channels/coverage.js";
import { type Live, useLive } from "../live/context.js";
import { AttentionBadge } from "../payments/attention-badge.js";
import { Pill } from "../ui/pill.js";
import type { Tone } from "../ui/tone.js";
import { words } from "../words/index.js";
import { LanguageButton } from "./language-button.js";
import logo from "./logo.svg";
import { MerchantFilter } from "./merchant-filter.js";
import { PreferencesDialog } from "./preferences-dialog.js";
import { type Page, pageLink } from "./route.js";

interface Props {
  page: Page;
  pages: Page[];
  onSignOut(): void;
}

export function TopBar({ page, pages, onSignOut }: Props): VNode {
  const live = useLive();
  const [choosing, setChoosing] = useState(false);
  const [tone, connection] = connectionOf(live);

  // Trouble shows on the tab, for a console that is left open behind other windows.
  const ejected = live.fleet.status.channels.filter(({ state }) => state === "ejected").length;
  const trouble = [
    !live.offline && coverageWarning(live.fleet),
    live.locked && connection,
    live.fleet.status.historyLost && words.loss.title,
    ejected > 0 && `${words.states.ejected} (${ejected})`,
  ].find(Boolean);
  const title = `${trouble ? `⚠ ${trouble}` : words.shell.pages[page]} · paydraw`;
  useEffect(() => {
    document.title = title;
  }, [title]);

  return (
    <header class="top-bar">
      <span class="brand">
        <img src={logo} alt="" width={26} height={26} />
        paydraw
      </span>
      <nav aria-label={words.shell.navigation}>
        {pages.map((name) => (
          <a key={name} href={pageLink(name)} aria-current={name === page ? "page" : undefined}>
            {words.shell.pages[name]}
            {name === "payments" && <AttentionBadge />}
          </a>
        ))}
      </nav>
      {page !== "history" && <MerchantFilter />}
      <div class="row">
        <Pill tone={tone}>{connection}</Pill>
        <LanguageButton />
        <button type="button" class="quiet" onClick={() => setChoosing(true)}>
          {words.shell.preferences}
        </button>
      </div>
      {choosing && <PreferencesDialog onClose={() => setChoosing(false)} onSignOut={onSignOut} />}
    </header>
  );
}

function connectionOf({ offline, fleet }: Live): [Tone, string] {
  if (offline) return ["bad", words.shell.offline];
  return fleet.status.degraded ? ["warn", words.shell.degraded] : ["good", words.shell.live];
}
