import "./settings.css";
import { useState, type ReactNode } from "react";
import { useReply } from "../backend/queries";
import { BackupDialog } from "../backup/BackupDialog";
import { MendDialog } from "../backup/MendDialog";
import { Button } from "../design/Button";
import { Remarks } from "../design/Notice";
import { OwnIdentity } from "../sharing/OwnIdentity";
import { useIsBusy } from "../tasks/tasks";
import { TaskView } from "../tasks/TaskView";
import { tidy, verify } from "../tasks/upkeep";
import { ChangePassphrase } from "./ChangePassphrase";
import { IdleLock } from "./IdleLock";
import { Keychain } from "./Keychain";
import { Setting } from "./Setting";

const DIALOGS = { passphrase: ChangePassphrase, backup: BackupDialog, mend: MendDialog };

export function SettingsPage(): ReactNode {
  const [dialog, setDialog] = useState<keyof typeof DIALOGS | null>(null);
  const OpenDialog = dialog && DIALOGS[dialog];
  const isBusy = useIsBusy(null);
  const restrictions = useReply("restrictions", {}).data ?? [];
  return (
    <div className="page narrow stack settings">
      <h1>Settings</h1>
      <section className="stack tight">
        <h2>Your identity</h2>
        <p className="muted">
          It is no secret. A colleague needs it to share a table with you, and a site’s administrator to let you in.
        </p>
        <OwnIdentity />
      </section>
      {restrictions.length > 0 && (
        <section className="stack tight">
          <h2>Set by this computer’s administrator</h2>
          <Remarks tone="info" sentences={restrictions} />
        </section>
      )}
      <section>
        <h2>Locking</h2>
        <Setting title="Passphrase" text="It opens this workspace. So does the recovery key.">
          <Button onClick={() => setDialog("passphrase")}>Change passphrase</Button>
        </Setting>
        <IdleLock />
        <Keychain />
      </section>
      <section>
        <h2>Backup and upkeep</h2>
        <TaskView subject={null} />
        <Setting title="Backup" text="If this computer is lost, so are your keys, unless you have a backup.">
          <Button onClick={() => setDialog("backup")}>Back up</Button>
        </Setting>
        <Setting
          title="Verify"
          text="Tables are stored in files called segments. This reads them all, and names the damaged ones."
        >
          <Button disabled={isBusy} onClick={() => verify(null)}>
            Verify all tables
          </Button>
        </Setting>
        <Setting title="Mend" text="Puts back missing or damaged segments, and undoes no later work.">
          <Button disabled={isBusy} onClick={() => setDialog("mend")}>
            Mend from a backup
          </Button>
        </Setting>
        <Setting title="Tidy" text="Merges small segments, and collects what interrupted uploads left behind.">
          <Button disabled={isBusy} onClick={() => tidy(null)}>
            Tidy all tables
          </Button>
        </Setting>
      </section>
      {OpenDialog && <OpenDialog onClose={() => setDialog(null)} />}
    </div>
  );
}
