import type { VNode } from "preact";
import { PageHeading } from "../ui/page-heading.js";
import { words } from "../words/index.js";
import { LookUpForm } from "./look-up-form.js";
import { PaymentCard } from "./payment-card.js";
import { UnsettledCard } from "./unsettled-card.js";

export function PaymentsPage({ paymentId }: { paymentId: string | undefined }): VNode {
  return (
    <>
      <PageHeading title={words.shell.pages.payments} text={words.payments.text} />
      <LookUpForm />
      {paymentId !== undefined && <PaymentCard id={paymentId} />}
      <UnsettledCard />
    </>
  );
}
