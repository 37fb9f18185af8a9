import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useLive } from "../live/context.js";
import { paymentLink, useAddress } from "../shell/route.js";
import { Form } from "../ui/form.js";
import { PageHeading } from "../ui/page-heading.js";
import { TextField } from "../ui/text-field.js";
import { words } from "../words/index.js";
import { AttentionCard } from "./attention-card.js";
import { PaymentCard } from "./payment-card.js";
import { SearchCard } from "./search-card.js";

export function PaymentsPage(): VNode {
  const { merchant } = useLive();
  const { id, of = merchant } = useAddress();
  return (
    <>
      <PageHeading title={words.shell.pages.payments} text={words.payments.text}>
        <LookUpForm />
      </PageHeading>
      {id && <PaymentCard id={id} merchant={of} />}
      <AttentionCard />
      {!id && <SearchCard />}
    </>
  );
}

function LookUpForm(): VNode {
  const [id, setId] = useState("");
  return (
    <Form class="field-row look-up" onSubmit={() => location.assign(paymentLink(id))}>
      <TextField label={words.payments.id} value={id} onChange={setId} required />
      <button type="submit" class="primary">
        {words.payments.lookUp}
      </button>
    </Form>
  );
}
