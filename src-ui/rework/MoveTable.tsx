import { useState, type ReactNode } from "react";
import { useReply } from "../backend/queries";
import { ActionDialog } from "../design/ActionDialog";
import { SelectField } from "../design/SelectField";
import { TRUST } from "../sites/trust";
import type { TableDialogProps } from "../tables/dialogs";
import { PreviewView } from "./PreviewView";
import { startRework } from "./start";
import { usePreview } from "./usePreview";

export function MoveTable({ table, onClose }: TableDialogProps): ReactNode {
  const sites = useReply("sites", {}).data ?? [];
  const protections = useReply("status", {}).data?.protections ?? [];
  const [site, setSite] = useState(table.site);
  const [protection, setProtection] = useState(table.protection);
  const rework = {
    policy: null,
    site: site === table.site ? null : site,
    protection: protection === table.protection ? null : protection,
  };
  const isChanged = rework.site !== null || rework.protection !== null;
  const preview = usePreview(table.name, rework, isChanged);
  return (
    <ActionDialog
      title={`Change the site or protection of ${table.name}`}
      description="Its rows pass through this computer, and are encrypted again under new keys."
      label={rework.site === null ? "Change table" : `Move to ${site}`}
      disabled={!isChanged || !preview.isSuccess}
      action={() => startRework(table.name, rework)}
      onClose={onClose}
    >
      <div className="rework-choices">
        <SelectField
          label="Site"
          hint={sites.length === 1 && "There is no other site yet. Add one under Sites, in the sidebar."}
          value={site}
          options={sites.map(({ name, trust }) => [name, `${name} (${TRUST[trust].label})`])}
          onChoose={setSite}
        />
        <SelectField
          label="Protection"
          value={protection}
          options={protections.map((name) => [name, name])}
          onChoose={setProtection}
        />
      </div>
      {isChanged && <PreviewView reply={preview} site={table.site} />}
    </ActionDialog>
  );
}
