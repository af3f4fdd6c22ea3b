import type { Receipt, ReportDocument, SignedReceipt } from "../../backend/generated";
import { titleOf } from "./titles";

export type CardReceipt = { title: string; signed: SignedReceipt; receipt: Receipt };

/** Only reads them. Checking them is the work of `hadal report verify`. */
export function receiptsOf({ cards }: ReportDocument): CardReceipt[] {
  return cards.flatMap((card) => {
    if (card.content.kind !== "figure") return [];
    const signed = card.content.result.receipt;
    return { title: titleOf(card), signed, receipt: JSON.parse(signed.text) as Receipt };
  });
}
