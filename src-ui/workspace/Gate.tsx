import "./workspace.css";
import { lazy, Suspense, useEffect, useState, type ReactNode } from "react";
import { useReply } from "../backend/queries";
import { Loaded, Loading } from "../design/states";
import { Toaster } from "../design/Toaster";
import { CreateWorkspace } from "./CreateWorkspace";
import { RecoveryKey } from "./RecoveryKey";
import { Unlock } from "./Unlock";
import { forgetWorkspace } from "./session";

// Monaco and Arrow load while the passphrase is being typed.
const workbench = import("../workbench/Workbench");
const Workbench = lazy(async () => ({ default: (await workbench).Workbench }));

/** Shows the workbench only while the workspace is unlocked. */
export function Gate(): ReactNode {
  const reply = useReply("status", {});
  const [recoveryKey, setRecoveryKey] = useState<string | null>(null);
  const isLocked = reply.data?.workspace === "locked";
  useEffect(() => {
    if (isLocked) forgetWorkspace();
  }, [isLocked]);

  return (
    <>
      <Loaded reply={reply} what="the workspace">
        {(status) => {
          if (recoveryKey) return <RecoveryKey recoveryKey={recoveryKey} onDone={() => setRecoveryKey(null)} />;
          if (status.workspace === "absent") return <CreateWorkspace status={status} onCreated={setRecoveryKey} />;
          if (status.workspace === "locked") return <Unlock status={status} />;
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
