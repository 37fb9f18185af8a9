import type { VNode } from "preact";
import { useCallback } from "preact/hooks";
import { dayName, momentOf } from "../../src/table/calendar.js";
import { useLive } from "../live/context.js";
import { pauses, usePolling } from "../live/use-polling.js";
import { api } from "../service/api.js";
import { setAddress, useAddress, useChoice } from "../shell/route.js";
import { Button } from "../ui/button.js";
import { CsvButton } from "../ui/csv-button.js";
import { Empty } from "../ui/empty.js";
import { ErrorNotice } from "../ui/error-notice.js";
import { Loading } from "../ui/loading.js";
import { PageHeading } from "../ui/page-heading.js";
import { Tabs } from "../ui/tabs.js";
import { dayRange } from "../words/format.js";
import { words } from "../words/index.js";
import { currenciesOf, inCurrency, readFigures } from "./figures.js";
import { HoldoutCard } from "./holdout-card.js";
import { periodOf, rangeOf, spans } from "./period.js";
import { TakingsChart } from "./takings-chart.js";
import { TotalsCards, TotalTiles } from "./totals.js";

export function MoneyPage(): VNode {
  const { fleet, merchant } = useLive();
  const { timezone = "UTC" } = fleet.table;
  const { money } = words;
  const today = momentOf(fleet.seenAt, timezone).day;
  const [span, setSpan] = useChoice("span", spans);
  const period = periodOf(span, useAddress().day, today);
  const range = rangeOf(period);
  const { value, error } = usePolling(
    useCallback(() => readFigures(span, period, today, merchant), [span, period.last, today, merchant]),
    pauses.slow,
  );
  const currencies = value ? currenciesOf(value) : [];
  const [currency, setCurrency] = useChoice("currency", currencies);
  const figures = value && !error && currencies.length > 0 ? inCurrency(value, currency) : undefined;

  const goTo = (day: number): void => setAddress({ day: day < today ? dayName(day) : undefined });
  const currencyLabels = Object.fromEntries(
    currencies.toSorted().map((code) => [code, code || money.noCurrency]),
  );
  return (
    <>
      <PageHeading title={words.shell.pages.money} text={money.text(timezone)}>
        <div class="row">
          <Tabs label={words.chart.span} value={span} labels={money.spans} onChange={setSpan} />
          <div class="row">
            <Button aria-label={money.earlier} disabled={false} onClick={() => goTo(period.first - 1)}>
              ‹
            </Button>
            <input
              type="date"
              aria-label={money.lastDay}
              value={range.to}
              max={dayName(today)}
              onChange={({ currentTarget: { value: day } }) => setAddress({ day })}
            />
            <Button
              aria-label={money.later}
              disabled={period.last === today}
              onClick={() => goTo(period.last + (span === "week" ? 7 : 1))}
            >
              ›
            </Button>
          </div>
          <CsvButton
            name={`totals-${range.from}-${range.to}`}
            read={() => api.totalsCsv({ ...range, merchant })}
          />
        </div>
      </PageHeading>
      {currencies.length > 1 && (
        <div class="row">
          <Tabs
            label={words.trial.currency}
            value={currency}
            labels={currencyLabels}
            onChange={setCurrency}
          />
        </div>
      )}
      {error ? <ErrorNotice error={error} /> : !value && <Loading />}
      {value && !error && !figures && (
        <div class="card">
          <Empty title={money.empty} text={dayRange(period)} />
        </div>
      )}
      {figures && (
        <>
          <TotalTiles figures={figures} period={period} currency={currency} />
          <TakingsChart figures={figures} period={period} currency={currency} />
          {merchant === undefined && <HoldoutCard {...range} currency={currency} />}
          <TotalsCards figures={figures} period={period} currency={currency} />
        </>
      )}
    </>
  );
}
