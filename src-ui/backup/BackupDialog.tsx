import { useState, type ReactNode } from "react";
import { call, platform } from "../backend/call";
import { useReply } from "../backend/queries";
import { ActionDialog } from "../design/ActionDialog";
import { Checkbox } from "../design/Field";
import { Notice } from "../design/Notice";
import { byteSize, plural } from "../design/quantities";
import { toast } from "../design/toasts";
import { toggled } from "../design/toggled";
import { LOCAL_SITE } from "../sites/trust";
import { flushWorkspace } from "../workspace/session";
import { BACKUP_EXTENSION } from "./restore";

export function BackupDialog({ onClose }: { onClose: () => void }): ReactNode {
  const own = useReply("tables", {}).data?.filter(({ owner }) => owner === null) ?? [];
  const remote = [...new Set(own.map(({ site }) => site))].filter((site) => site !== LOCAL_SITE);
  const [sites, setSites] = useState<string[]>([]);
  const left = remote.filter((site) => !sites.includes(site));

  function holdings(site: string): string {
    const tables = own.filter((table) => table.site === site);
    return `${plural(tables.length, "table")}, ${byteSize(tables.reduce((sum, { bytes }) => sum + bytes, 0))}`;
  }

  async function save(): Promise<void> {
    await flushWorkspace();
    // Swedish dates are year first, and this gives the analyst's own day.
    const name = `workspace-${new Date().toLocaleDateString("sv")}.${BACKUP_EXTENSION}`;
    if (await platform.save(name, (path) => call("backup", { sites, path })))
      toast("Backed up. Keep the file away from this computer.");
  }

  return (
    <ActionDialog
      title="Back up your workspace"
      description="One encrypted file. Your present passphrase opens it, and so does the recovery key."
      label="Save backup"
      action={save}
      onClose={onClose}
    >
      <p>
        It holds your keys, sites, queries, reports and log, and the data of the local site ({holdings(LOCAL_SITE)}).
      </p>
      {remote.length > 0 && (
        <fieldset className="stack tight">
          <legend>Also copy the data of</legend>
          {remote.map((site) => (
            <Checkbox key={site} checked={sites.includes(site)} onToggle={(on) => setSites(toggled(sites, site, on))}>
              {site} <span className="muted small">{holdings(site)}</span>
            </Checkbox>
          ))}
        </fieldset>
      )}
      {left.length > 0 && (
        <Notice tone="info">
          The backup will have the keys of the tables at {left.join(", ")}, but not their rows. It cannot replace what
          is lost there.
        </Notice>
      )}
    </ActionDialog>
  );
}
