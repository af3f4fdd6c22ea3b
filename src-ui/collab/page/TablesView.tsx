import { ListTree, Upload } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { CollaborationInfo, CollaborationTable, ContributionInfo } from "../../backend/generated";
import { openBuilder } from "../../builder/open";
import { ActionDialog } from "../../design/ActionDialog";
import { Button } from "../../design/Button";
import { count } from "../../design/quantities";
import { SensitivityIcon } from "../../sensitivity/Sensitivity";
import { collaborationSubject, useIsBusy } from "../../tasks/tasks";
import { publish } from "../api";
import { PERIODS } from "../words";
import { BudgetCell, MemberCell, VersionCell } from "./contributionCells";

export function TablesView({ collaboration }: { collaboration: CollaborationInfo }): ReactNode {
  return (
    <div className="stack roomy">
      {collaboration.tables.map((table) => (
        <Table key={table.name} collaboration={collaboration} table={table} />
      ))}
    </div>
  );
}

function whyNotNow({ version, updates }: ContributionInfo): string {
  if (version === null) return "Your rows are first published when you sign.";
  return updates === "never" ? "The agreement fixes your rows." : `The agreement lets you publish ${PERIODS[updates]}.`;
}

function Table({ collaboration, table }: { collaboration: CollaborationInfo; table: CollaborationTable }): ReactNode {
  const { name, policy, contributions } = table;
  const [isAsking, setAsking] = useState(false);
  const isBusy = useIsBusy(collaborationSubject(collaboration.name));
  const mine = collaboration.state === "withdrawn" ? undefined : contributions.find(({ isMine }) => isMine);
  return (
    <section className="stack tight" aria-label={name}>
      <div className="row">
        <h2 className="truncate">{name}</h2>
        <Button className="push" icon={ListTree} onClick={() => openBuilder(name)}>
          Build a query
        </Button>
        {mine && (
          <Button
            icon={Upload}
            title={mine.mayPublish ? undefined : whyNotNow(mine)}
            disabled={!mine.mayPublish || isBusy}
            onClick={() => setAsking(true)}
          >
            Publish new rows
          </Button>
        )}
      </div>
      <ul className="row wrapping" aria-label="Columns">
        {policy.columns.map(({ name, type, sensitivity }) => (
          <li key={name} className="row collab-column">
            <SensitivityIcon level={sensitivity} />
            {name} <span className="muted small">{type}</span>
          </li>
        ))}
      </ul>
      <table className="sheet" aria-label={`Contributions to ${name}`}>
        <thead>
          <tr>
            <th>Member</th>
            <th>Rows, padded</th>
            <th>Version</th>
            <th>New rows</th>
            <th>Privacy budget</th>
          </tr>
        </thead>
        <tbody>
          {contributions.map((own) => (
            <tr key={own.member}>
              <MemberCell {...own} />
              <td>{count(own.rows)}</td>
              <VersionCell {...own} />
              <td>{PERIODS[own.updates]}</td>
              <BudgetCell table={name} own={own} />
            </tr>
          ))}
        </tbody>
      </table>
      {isAsking && (
        <ActionDialog
          title={`Publish new rows to ${name}?`}
          description="Your table, as it is now, takes the place of the version that you last published. Members who compare exact answers from before and after can learn about the rows that changed."
          label="Publish"
          action={() => Promise.resolve(publish(collaboration, table))}
          onClose={() => setAsking(false)}
        />
      )}
    </section>
  );
}
