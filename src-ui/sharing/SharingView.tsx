import "./sharing.css";
import { Laptop, UserPlus, Users } from "lucide-react";
import { useState, type ReactNode } from "react";
import { call } from "../backend/call";
import type { Colleague, TableInfo } from "../backend/generated";
import { ActionDialog } from "../design/ActionDialog";
import { Button } from "../design/Button";
import { Copyable } from "../design/Copyable";
import { Empty } from "../design/states";
import { toastError } from "../design/toasts";
import { LOCAL_SITE } from "../sites/trust";
import { runTask, useIsBusy } from "../tasks/tasks";
import { ShareDialog } from "./ShareDialog";
import { saveShareFile } from "./shareFile";

export function SharingView({ table, onMove }: { table: TableInfo; onMove: () => void }): ReactNode {
  const [sharing, setSharing] = useState(false);
  const isBusy = useIsBusy(table.name);
  if (table.owner !== null) {
    return (
      <div className="stack shared-in">
        <p>
          A colleague shared this table with you. You can query and export it, and you see the rows that they add. Only
          they can change it or share it.
        </p>
        <h2 className="label">Its owner’s identity</h2>
        <Copyable what="owner’s identity" text={table.owner} />
      </div>
    );
  }
  if (table.site === LOCAL_SITE && table.sharedWith.length === 0) {
    const move = (
      <Button disabled={isBusy} onClick={onMove}>
        Move to another site
      </Button>
    );
    return (
      <Empty icon={Laptop} title="This table is only on this computer" actions={move}>
        To share it, first move it to a site that your colleague can reach.
      </Empty>
    );
  }

  const share = (
    <Button icon={UserPlus} disabled={isBusy} onClick={() => setSharing(true)}>
      Share with a colleague
    </Button>
  );
  return (
    <>
      {table.sharedWith.length === 0 ? (
        <Empty icon={Users} title="Not shared with anyone" actions={share}>
          A colleague can query this table at {table.site}, read-only, and sees the rows that you add later.
        </Empty>
      ) : (
        <div className="stack">
          <div className="row">
            {share}
            <p className="muted">They query it at {table.site}, read-only, and see the rows that you add.</p>
          </div>
          <table className="sheet colleagues" aria-label="Colleagues">
            <thead>
              <tr>
                <th>Colleague</th>
                <th colSpan={2}>Identity</th>
              </tr>
            </thead>
            <tbody>
              {table.sharedWith.map((colleague) => (
                <ColleagueRow key={colleague.identity} table={table.name} colleague={colleague} isBusy={isBusy} />
              ))}
            </tbody>
          </table>
        </div>
      )}
      {sharing && <ShareDialog table={table} onClose={() => setSharing(false)} />}
    </>
  );
}

type RowProps = { table: string; colleague: Colleague; isBusy: boolean };

function ColleagueRow({ table, colleague, isBusy }: RowProps): ReactNode {
  const { name, identity } = colleague;
  const [revoking, setRevoking] = useState(false);

  async function revoke(): Promise<void> {
    const job = await call("startRevoke", { table, identity });
    void runTask(table, `Revoking ${name}’s access`, "changed", job);
  }

  return (
    <tr>
      <th scope="row">{name}</th>
      <td className="mono muted">{identity}</td>
      <td>
        <div className="row">
          <Button
            className="push"
            tone="quiet"
            disabled={isBusy}
            onClick={() => void saveShareFile(table, colleague).catch(toastError)}
          >
            Save their file
          </Button>
          <Button aria-label={`Revoke ${name}`} disabled={isBusy} onClick={() => setRevoking(true)}>
            Revoke
          </Button>
        </div>
        {revoking && (
          <ActionDialog
            title={`Revoke ${name}’s access to ${table}?`}
            description="The table is encrypted again under new keys, which they do not get. What they have already read or copied cannot be taken back."
            label="Revoke and rotate keys"
            tone="danger"
            action={revoke}
            onClose={() => setRevoking(false)}
          />
        )}
      </td>
    </tr>
  );
}
