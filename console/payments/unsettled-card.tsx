import type { VNode } from "preact";
import { useCallback, useState } from "preact/hooks";
import { usePolling } from "../live/use-polling.js";
import { api } from "../service/api.js";
import { Card } from "../ui/card.js";
import { Empty } from "../ui/empty.js";
import { ErrorNotice } from "../ui/error-notice.js";
import { Loading } from "../ui/loading.js";
import { words } from "../words/index.js";
import { UnsettledTable } from "./unsettled-table.js";

export function UnsettledCard(): VNode {
  // Where each page after the first begins, up to the one in view.
  const [cursors, setCursors] = useState<string[]>([]);
  const after = cursors.at(-1);
  const { value: page, error } = usePolling(useCallback(() => api.openPayments(after), [after]));
  const { payments } = words;
  const paging = (after || page?.next) && (
    <div class="row">
      <button type="button" disabled={!after} onClick={() => setCursors(cursors.slice(0, -1))}>
        {payments.previous}
      </button>
      <button type="button" disabled={!page?.next} onClick={() => setCursors([...cursors, page!.next!])}>
        {payments.next}
      </button>
    </div>
  );
  return (
    <Card title={payments.unsettled} aside={paging}>
      {error ? <ErrorNotice error={error} /> : !page && <Loading />}
      {page && page.payments.length > 0 && <UnsettledTable payments={page.payments} />}
      {!error && !paging && page?.payments.length === 0 && (
        <Empty title={payments.empty} text={payments.emptyText} />
      )}
    </Card>
  );
}
