import type { ComponentChildren, VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { PaymentPage, PaymentView } from "../../src/payments/types.js";
import { useLive } from "../live/context.js";
import { paymentLink, setAddress, useAddress } from "../shell/route.js";
import { Button } from "../ui/button.js";
import { ColumnHeads } from "../ui/column-heads.js";
import { Time } from "../ui/time.js";
import { blank } from "../words/format.js";
import { words } from "../words/index.js";
import { summary } from "./summary.js";
import { StatePills } from "./verdict.js";

export function PaymentList({ payments }: { payments: PaymentView[] }): VNode {
  const { nameOf } = useLive();
  const { id, routed } = words.payments;
  return (
    <table class="payments">
      <ColumnHeads labels={[id, words.channels.state, words.trial.amount, words.channel, routed]} />
      <tbody>
        {payments.map((payment) => {
          const { attempts, merchant } = payment;
          return (
            <tr key={attempts[0]!.reference}>
              <th scope="row">
                <a href={paymentLink(payment.id, merchant)}>{payment.id}</a>
                {merchant && <small>{merchant}</small>}
              </th>
              <td class="state">
                <StatePills payment={payment} />
              </td>
              <td data-label={words.trial.amount}>{summary({ ...payment, merchant: undefined }) || blank}</td>
              <td data-label={words.channel}>
                {attempts.map(({ channel, at }) => nameOf(channel, at)).join(" → ")}
              </td>
              <td data-label={routed}>
                <Time at={attempts[0]!.at} />
              </td>
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}

/** Previous and Next for a list whose place is in the address under `name`. */
export function Paging({ name, page }: { name: string; page: PaymentPage | undefined }): ComponentChildren {
  const after = useAddress()[name];
  // Where the page before each one begins. From a page that a link opened, Previous leads to the first.
  const previous = useMemo(() => new Map<string | undefined, string | undefined>(), []);
  if (page?.next) previous.set(page.next, after);
  if (!after && previous.size === 0) return null;
  return (
    <>
      <Button disabled={!after} onClick={() => setAddress({ [name]: previous.get(after) })}>
        {words.payments.previous}
      </Button>
      <Button disabled={!page?.next} onClick={() => setAddress({ [name]: page!.next })}>
        {words.payments.next}
      </Button>
    </>
  );
}
