import { useMutation } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import type { Report } from "../../backend/generated";
import { Button } from "../../design/Button";
import { Dialog } from "../../design/Dialog";
import { TextField } from "../../design/Field";
import { ErrorNotice } from "../../design/Notice";
import { SelectField } from "../../design/SelectField";
import { saveEdit } from "../drafts";
import { ParameterSettings } from "./ParameterSettings";
import { SmallGroupSettings } from "./SmallGroupSettings";

type SettingsProps = { report: Report; onSaved: (report: Report) => void; onClose: () => void };

export function ReportSettings({ report, onSaved, onClose }: SettingsProps): ReactNode {
  const [name, setName] = useState(report.name);
  const [timeZone, setTimeZone] = useState(report.timeZone);
  const [smallGroups, setSmallGroups] = useState(report.smallGroups);
  const [parameters, setParameters] = useState(report.parameters);
  const save = useMutation({
    mutationFn: () =>
      saveEdit(report.id, (latest) => ({ ...latest, name: name.trim(), timeZone, smallGroups, parameters })),
    onSuccess(stored) {
      onSaved(stored);
      onClose();
    },
  });
  const zones = new Set(["UTC", report.timeZone ?? "UTC", ...Intl.supportedValuesOf("timeZone")]);
  const lacksPeople = smallGroups?.people.length === 0;

  return (
    <Dialog title="Report settings" description="They hold for every card, and for exports." onClose={onClose}>
      <div className="dialog-body stack report-settings">
        <div className="pair">
          <TextField label="Name of the report" value={name} onText={setName} />
          <SelectField
            label="Time zone"
            hint="For periods and relative dates."
            value={timeZone ?? "UTC"}
            options={[...zones].map((zone) => [zone, zone.replaceAll("_", " ")])}
            onChoose={(zone) => setTimeZone(zone === "UTC" ? null : zone)}
          />
        </div>
        <ParameterSettings cards={report.cards} parameters={parameters} onChange={setParameters} />
        <SmallGroupSettings rule={smallGroups} onChange={setSmallGroups} />
      </div>
      <div className="dialog-foot">
        <ErrorNotice error={save.error} />
        {lacksPeople && <span className="muted small">Add the column that identifies a person.</span>}
        <Button onClick={onClose}>Cancel</Button>
        <Button
          tone="primary"
          busy={save.isPending}
          disabled={!name.trim() || lacksPeople}
          onClick={() => save.mutate()}
        >
          Save
        </Button>
      </div>
    </Dialog>
  );
}
