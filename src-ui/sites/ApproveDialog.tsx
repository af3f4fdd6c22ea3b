import { useState, type ReactNode } from "react";
import { call } from "../backend/call";
import { ActionDialog } from "../design/ActionDialog";
import { Checkbox, LinesField } from "../design/Field";
import { verifySite } from "./verification";

/** The field is never filled in from the site, since that would approve whatever it runs. */
export function ApproveDialog({ name, onClose }: { name: string; onClose: () => void }): ReactNode {
  const [measurement, setMeasurement] = useState("");
  const [only, setOnly] = useState(false);
  return (
    <ActionDialog
      title={`Approve a worker version for ${name}`}
      description="A worker with this measurement will be sent your keys. Nothing is encrypted again."
      label="Approve and verify"
      action={() => call("approveMeasurement", { name, measurement, only }).then(() => verifySite(name))}
      onClose={onClose}
    >
      <LinesField
        label="Measurement"
        hint="As you or your security reviewer computed it from a build that you trust, never as the site reports it."
        mono
        required
        rows={2}
        value={measurement}
        onText={setMeasurement}
      />
      <Checkbox checked={only} onToggle={setOnly}>
        Stop trusting every other version
      </Checkbox>
    </ActionDialog>
  );
}
