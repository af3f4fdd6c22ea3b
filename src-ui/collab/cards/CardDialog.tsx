import type { ReactNode } from "react";
import { platform } from "../../backend/call";
import { fileName } from "../../backend/fileName";
import { refresh } from "../../backend/queries";
import { ActionDialog } from "../../design/ActionDialog";
import { Checkbox } from "../../design/Field";
import { toast } from "../../design/toasts";
import { CARD_EXTENSION } from "../files";
import { isComplete, useOffer, writeCard } from "./offer";
import { OfferFields } from "./OfferFields";

export function CardDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [offer, change] = useOffer();

  async function save(): Promise<void> {
    const saved = await platform.save(fileName(offer.member, CARD_EXTENSION), (path) => writeCard(offer, path));
    if (saved) toast("Give the card to whoever drafts the agreement.");
    await refresh("sites", "log");
  }
  return (
    <ActionDialog
      title="My card"
      description="A small file for whoever drafts a collaboration. It commits you to nothing."
      label="Save the card"
      disabled={!isComplete(offer)}
      action={save}
      onClose={onClose}
    >
      <OfferFields offer={offer} onChange={change} />
      <Checkbox checked={offer.namesOnly} onToggle={(namesOnly) => change({ namesOnly })}>
        Names only, for a network <span className="muted small">Even a table’s rough size says something.</span>
      </Checkbox>
    </ActionDialog>
  );
}
