import { useMutation } from "@tanstack/react-query";
import { FileUp, Hospital, ListTree, SquareCode, Users, type LucideIcon } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { Progress } from "../backend/generated";
import { useReply } from "../backend/queries";
import { ErrorNotice } from "../design/Notice";
import { ProgressBar } from "../design/ProgressBar";
import { Loaded } from "../design/states";
import { loadSample } from "../import/sample";
import { ACTIONS } from "./actions";

/** What shows when no tab is open, and so on the first run. */
export function Welcome(): ReactNode {
  const [progress, setProgress] = useState<Progress>({ step: "Generating the sample", done: 0, total: 0 });
  const sample = useMutation({ mutationFn: () => loadSample(setProgress) });
  return (
    <Loaded reply={useReply("tables", {})} what="the tables">
      {(tables) => (
        <div className="welcome stack">
          <h1>{tables.length === 0 ? "Start with some data" : "No query is open"}</h1>
          <p className="muted">
            Hadal encrypts your tables on this computer, and shows you what a server would learn before any query runs.
          </p>
          <fieldset className="stack tight" disabled={sample.isPending}>
            {tables.length > 0 && (
              <Choice icon={ListTree} title="Build a query" onClick={ACTIONS.buildQuery.run}>
                Join, filter and summarize step by step, with no SQL.
              </Choice>
            )}
            {tables.length > 0 && (
              <Choice icon={SquareCode} title="Write a query" onClick={ACTIONS.newQuery.run}>
                SQL, with completion from your tables.
              </Choice>
            )}
            {!tables.some(({ name }) => name === "patients" || name === "visits") && (
              <Choice icon={Hospital} title="Load sample data" onClick={sample.mutate}>
                Patients and visits of a made-up hospital, with example queries.
              </Choice>
            )}
            <Choice icon={FileUp} title="Import your own files" onClick={ACTIONS.importFiles.run}>
              CSV, Excel, JSON, Parquet or Arrow. You can also drop them here.
            </Choice>
            {tables.length === 0 && (
              <Choice icon={Users} title="Open a colleague’s table" onClick={ACTIONS.openShare.run}>
                From a share file that was made for you.
              </Choice>
            )}
          </fieldset>
          {sample.isPending && <ProgressBar progress={progress} />}
          <ErrorNotice error={sample.error} />
        </div>
      )}
    </Loaded>
  );
}

type ChoiceProps = { icon: LucideIcon; title: string; onClick: () => void; children: string };

function Choice({ icon: Icon, title, onClick, children }: ChoiceProps): ReactNode {
  return (
    <button className="welcome-choice" onClick={() => onClick()}>
      <Icon />
      <strong>{title}</strong>
      <span className="muted">{children}</span>
    </button>
  );
}
