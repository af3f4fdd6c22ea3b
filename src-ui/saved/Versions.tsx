import { History } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { Question, SavedQuery } from "../backend/generated";
import { useReply } from "../backend/queries";
import { ActionDialog } from "../design/ActionDialog";
import { moment } from "../design/quantities";
import { Empty, Loaded } from "../design/states";
import { restore, UNREADABLE } from "./api";

export function Versions({ saved, onClose }: { saved: SavedQuery; onClose: () => void }): ReactNode {
  const reply = useReply("queryVersions", { id: saved.id });
  const [revision, setRevision] = useState<number | null>(null);
  const chosen = reply.data?.find((version) => version.revision === revision) ?? reply.data?.[0];
  return (
    <ActionDialog
      title={`Earlier versions of ${saved.name}`}
      description="Restoring one keeps the present version here too."
      label="Restore"
      disabled={!chosen}
      action={() => restore(saved, chosen!)}
      onClose={onClose}
    >
      <Loaded reply={reply} what="the versions">
        {(versions) =>
          chosen ? (
            <>
              <ul className="versions" aria-label="Versions">
                {versions.map((version) => (
                  <li key={version.revision}>
                    <button
                      type="button"
                      className="nav-item"
                      aria-current={version === chosen}
                      onClick={() => setRevision(version.revision)}
                    >
                      Version {version.revision} <span className="muted truncate">{version.name}</span>{" "}
                      <span className="nav-note">{moment(version.updatedAt)}</span>
                    </button>
                  </li>
                ))}
              </ul>
              <pre className="version-text" role="group" aria-label="Its query" tabIndex={0}>
                <Text {...chosen} />
              </pre>
            </>
          ) : (
            <Empty icon={History} title="No earlier versions">
              Each save keeps the version that it replaces.
            </Empty>
          )
        }
      </Loaded>
    </ActionDialog>
  );
}

function Text({ query, parameters }: SavedQuery): ReactNode {
  if (query.kind === "steps") return <SqlOf question={query.question} parameters={parameters} />;
  return query.kind === "sql" ? query.sql : UNREADABLE;
}

function SqlOf(args: { question: Question; parameters: Record<string, string> }): ReactNode {
  const { data, error } = useReply("outline", args);
  return data?.sql ?? data?.steps.find(({ problem }) => problem)?.problem ?? error?.message;
}
