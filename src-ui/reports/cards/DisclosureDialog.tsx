import type { ReactNode } from "react";
import type { Disclosure } from "../../backend/generated";
import { Dialog } from "../../design/Dialog";
import { DisclosurePanel } from "../../disclosure/DisclosurePanel";

type DisclosureProps = { title: string; disclosure: Disclosure; onClose: () => void };

export function DisclosureDialog({ title, disclosure, onClose }: DisclosureProps): ReactNode {
  const explanation = {
    disclosure,
    parameters: [],
    failure: null,
    isEdit: false,
    collaboration: null,
    amendment: null,
  };
  return (
    <Dialog
      title={`Disclosure of ${title}`}
      description="For a run with the parameters as they are now."
      onClose={onClose}
    >
      <DisclosurePanel explained={{ explanation, isCurrent: true, error: null }} ofSelection={false} />
    </Dialog>
  );
}
