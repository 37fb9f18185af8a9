import type { PaymentTraits } from "../payments/types.js";
import { rebateStatus } from "./rebates.js";
import type { Learned } from "./statistics/statistics.js";
import type { Candidates, Factor, RebateStatus, Strategy } from "./strategy.js";
import type { TableView } from "./table-view.js";

/** Leaves the table's weights as they are. Statistics are kept all the same, and the other strategies build on it. */
export class Weighted implements Strategy {
  protected readonly view: TableView;

  constructor(view: TableView) {
    this.view = view;
  }

  weigh(candidates: Candidates, payment: PaymentTraits | undefined, isHypothetical = false): void {
    this.view.compete(candidates, isHypothetical ? undefined : payment);
  }

  explain(_candidates: Candidates, _payment: PaymentTraits | undefined): Factor[][] {
    return [];
  }

  learned(index: number, payment: PaymentTraits | undefined): Learned {
    const { statistics, terms } = this.view;
    return statistics.learned(statistics.channel(terms[index]!.id), payment);
  }

  featuresOf(payment: PaymentTraits): string | undefined {
    if (!payment.attributes) return undefined;
    const { features } = this.view.statistics;
    features.count(payment);
    return features.ofAttributes(payment).join("") || undefined;
  }

  rebate(index: number): RebateStatus | undefined {
    return rebateStatus(this.view, this.view.terms[index]!);
  }
}
