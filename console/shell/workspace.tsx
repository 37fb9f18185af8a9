import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { hasMerchants } from "../../src/table/merchants.js";
import { ChannelsPage } from "../channels/channels-page.js";
import { HistoryPage } from "../history/history-page.js";
import { type Live, LiveContext } from "../live/context.js";
import { readFleet } from "../live/fleet.js";
import { channelNames } from "../live/names.js";
import { usePolling } from "../live/use-polling.js";
import { MoneyPage } from "../money/money-page.js";
import { PaymentsPage } from "../payments/payments-page.js";
import { RulesPage } from "../rules/rules-page.js";
import { TrialPage } from "../trial/trial-page.js";
import { Empty } from "../ui/empty.js";
import { Loading } from "../ui/loading.js";
import { Notice } from "../ui/notice.js";
import { words } from "../words/index.js";
import { Banners, LossBanner } from "./banners.js";
import { type Page, pages, useAddress, useChoice } from "./route.js";
import { Toast } from "./toast.js";
import { TopBar } from "./top-bar.js";

/** These show the whole table, which a merchant's token may not read. */
const tablePages: Page[] = ["rules", "history"];

export function Workspace({ onSignOut, onRefused }: { onSignOut(): void; onRefused(): void }): VNode {
  const { value: fleet, error, refresh } = usePolling(readFleet);
  const allowed = pages.filter((name) => fleet?.session.merchant === undefined || !tablePages.includes(name));
  const [page] = useChoice("page", allowed);
  const { merchant: chosen } = useAddress();
  useEffect(() => {
    const toTop = (): void => scrollTo(0, 0);
    addEventListener("hashchange", toTop);
    return () => removeEventListener("hashchange", toTop);
  }, []);
  const [news, setNews] = useState<{ message: string }>();
  const { table, history = [] } = fleet ?? {};
  const nameOf = useMemo(() => table && channelNames(table, history), [table, history]);
  const refused = error?.status === 401;
  useEffect(() => {
    if (refused) onRefused();
  }, [refused, onRefused]);

  if (!fleet || !nameOf) {
    const { offlineTitle, unreachableText } = words.shell;
    return (
      <main class="gate">
        {error && !refused ? <Empty title={offlineTitle} text={unreachableText} /> : <Loading />}
      </main>
    );
  }
  const offline = error !== undefined;
  const { session } = fleet;
  const live: Live = {
    fleet,
    offline,
    merchant: session.merchant ?? (hasMerchants(fleet.table) ? chosen : undefined),
    canEdit: session.role === "admin" && session.merchant === undefined,
    canSettle: session.role === "admin",
    locked: offline || fleet.status.degraded,
    nameOf,
    refresh,
    announce: (message) => setNews({ message }),
  };
  return (
    <LiveContext.Provider value={live}>
      <TopBar page={page} pages={allowed} onSignOut={onSignOut} />
      <main class={offline ? "page stale" : "page"}>
        <Banners>{!offline && fleet.status.historyLost && <LossBanner />}</Banners>
        {!live.canSettle && (
          <Notice tone="plain" title={words.shell.readOnly}>
            <p>{words.shell.readOnlyText}</p>
          </Notice>
        )}
        {page === "channels" && <ChannelsPage />}
        {page === "rules" && <RulesPage />}
        {page === "try" && <TrialPage />}
        {page === "payments" && <PaymentsPage />}
        {page === "money" && <MoneyPage />}
        {page === "history" && <HistoryPage />}
      </main>
      <Toast news={news} onExpire={setNews} />
    </LiveContext.Provider>
  );
}
