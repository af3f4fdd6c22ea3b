import "./workspace.css";
import { lazy, Suspense, useEffect, useState, type ReactNode } from "react";
import type { Summary } from "../backend/generated";
import { Restored } from "../backup/Restored";
import { Loaded, Loading } from "../design/states";
import { Toaster } from "../design/Toaster";
import { CreateWorkspace } from "./CreateWorkspace";
import { spendFirstStart } from "./firstStart";
import { watchPresence } from "./presence";
import { RecoveryKey } from "./RecoveryKey";
import { Unlock } from "./Unlock";
import { forgetWorkspace } from "./session";
import { useStatus } from "./useStatus";

// Monaco and Arrow load while the passphrase is being typed.
const workbench = import("../workbench/Workbench");
const Workbench = lazy(async () => ({ default: (await workbench).Workbench }));

/** Shows the workbench only while the workspace is unlocked. */
export function Gate(): ReactNode {
  const reply = useStatus();
  const [restored, setRestored] = useState<Summary | null>(null);
  const [recoveryKey, setRecoveryKey] = useState<string | null>(null);
  const isLocked = reply.data?.workspace === "locked";
  const isOpen = reply.data?.workspace === "unlocked";
  useEffect(() => {
    if (isLocked) forgetWorkspace();
  }, [isLocked]);
  useEffect(() => {
    if (isOpen) return watchPresence();
  }, [isOpen]);
  useEffect(() => {
    if (isOpen) spendFirstStart();
  }, [isOpen]);

  return (
    <>
      <Loaded reply={reply} what="the workspace">
        {(status) => {
          if (recoveryKey) return <RecoveryKey recoveryKey={recoveryKey} onDone={() => setRecoveryKey(null)} />;
          if (status.workspace === "absent")
            return <CreateWorkspace status={status} onCreated={setRecoveryKey} onRestored={setRestored} />;
          if (status.workspace === "locked") return <Unlock status={status} />;
          if (restored) return <Restored summary={restored} onDone={() => setRestored(null)} />;
          return (
            <Suspense fallback={<Loading />}>
              <Workbench status={status} />
            </Suspense>
          );
        }}
      </Loaded>
      <Toaster />
    </>
  );
}
