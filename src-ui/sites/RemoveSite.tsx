import type { ReactNode } from "react";
import { call } from "../backend/call";
import type { SiteInfo } from "../backend/generated";
import { refreshCatalog } from "../backend/queries";
import { ActionDialog } from "../design/ActionDialog";
import { Notice } from "../design/Notice";
import { toastWarning } from "../design/toasts";
import { listed } from "../design/words";
import { showPage } from "../desk/desk";

export function RemoveSite({ site: { name, tables }, onClose }: { site: SiteInfo; onClose: () => void }): ReactNode {
  async function remove(): Promise<void> {
    const warning = await call("removeSite", { name });
    if (warning) toastWarning(warning);
    showPage(null);
    await refreshCatalog();
  }

  return (
    <ActionDialog
      title={`Remove ${name}?`}
      description="This workspace forgets the site’s address and its attestation policy."
      label="Remove"
      tone="danger"
      disabled={tables.length > 0}
      action={remove}
      onClose={onClose}
    >
      {tables.length > 0 && (
        <Notice tone="warning">
          It still holds {listed(tables)}. First move each table to another site, or drop it: see Manage, on the table’s
          page.
        </Notice>
      )}
    </ActionDialog>
  );
}
