import "./collab.css";
import type { ReactNode } from "react";
import type { CollaborationInfo } from "../backend/generated";
import { ErrorNotice } from "../design/Notice";
import { useDesk } from "../desk/desk";
import { SensitivityIcon } from "../sensitivity/Sensitivity";
import { highestOf } from "../sensitivity/levels";
import { TableItem } from "../tables/TableItem";
import { tablesOf, useCollaborations } from "./api";
import { showCollaboration } from "./reading";
import { COLLABORATION_ICON, STATES } from "./words";

export function CollaborationList(): ReactNode {
  const { data: collaborations, error } = useCollaborations();
  if (!collaborations) return <ErrorNotice error={error} />;
  if (collaborations.length === 0) return <p className="nav-empty">No collaborations yet.</p>;
  return (
    <ul>
      {collaborations.map((collaboration) => (
        <Item key={collaboration.id} collaboration={collaboration} />
      ))}
    </ul>
  );
}

function Standing({ state, needsMe, dispute }: CollaborationInfo): ReactNode {
  if (needsMe) return <span className="chip accent push">to sign</span>;
  if (dispute && state === "active") return <span className="chip warning push">disputed</span>;
  return <span className="nav-note">{STATES[state].label}</span>;
}

function Item({ collaboration }: { collaboration: CollaborationInfo }): ReactNode {
  const { name, line } = collaboration;
  const isShown = useDesk(({ page }) => page?.kind === "collaboration" && page.name === name);
  return (
    <li>
      <button className="nav-item" title={line} aria-current={isShown} onClick={() => showCollaboration(name)}>
        <COLLABORATION_ICON />
        <span className="truncate">{name}</span> <Standing {...collaboration} />
      </button>
      <ul className="collab-tables">
        {tablesOf([collaboration]).map(({ name: table, policy }) => (
          <TableItem key={table} name={table} policy={policy} onOpen={() => showCollaboration(name, "tables")}>
            <span className="nav-note row">
              <SensitivityIcon level={highestOf(policy.columns)} />
            </span>
          </TableItem>
        ))}
      </ul>
    </li>
  );
}
