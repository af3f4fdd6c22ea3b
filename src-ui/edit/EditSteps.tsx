import "./edit.css";
import { useQuery } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { call } from "../backend/call";
import { Button } from "../design/Button";
import { JobProgress } from "../design/JobProgress";
import { ErrorNotice } from "../design/Notice";
import { plural } from "../design/quantities";
import { Loading } from "../design/states";
import { SummaryView } from "../design/SummaryView";
import type { Query } from "../query/query";
import { Consequences } from "./Consequences";
import { useEdit } from "./useEdit";

type StepsProps = { query: Query; onBack?: () => void; onClose: () => void };

/** A dialog's body and foot: count the rows, confirm, follow the job, and say what it did. */
export function EditSteps(props: StepsProps): ReactNode {
  // Consent is to one count, so counting again starts afresh.
  const [attempt, setAttempt] = useState(0);
  return <Attempt key={attempt} {...props} attempt={attempt} onRecount={() => setAttempt(attempt + 1)} />;
}

type AttemptProps = StepsProps & { attempt: number; onRecount: () => void };

function Attempt({ query, attempt, onBack, onClose, onRecount }: AttemptProps): ReactNode {
  const { data: preview, error: countError } = useQuery({
    queryKey: ["previewEdit", query, attempt],
    queryFn: () => call("previewEdit", query),
    staleTime: Infinity,
    gcTime: 0,
  });
  const [cascade, setCascade] = useState(false);
  const { start, progress, cancel, summary, error: jobError } = useEdit(query);

  if (summary) {
    return (
      <>
        <div className="dialog-body">
          <SummaryView summary={summary} />
        </div>
        <div className="dialog-foot">
          <Button key="done" tone="primary" autoFocus onClick={onClose}>
            Done
          </Button>
        </div>
      </>
    );
  }
  if (progress) {
    return (
      <div className="dialog-body">
        <JobProgress progress={progress} onCancel={cancel} />
      </div>
    );
  }

  const error = countError ?? jobError;
  const touched = preview?.touched.rows ?? 0;
  const referring = preview?.referring.reduce((sum, { rows }) => sum + rows, 0) ?? 0;
  return (
    <>
      <div className="dialog-body stack">
        {preview && !error && <Consequences preview={preview} cascade={cascade} onCascade={setCascade} />}
        {!preview && !error && <Loading>Counting the rows…</Loading>}
        <ErrorNotice error={error} />
      </div>
      <div className="dialog-foot">
        <Button autoFocus onClick={onBack ?? onClose}>
          {onBack ? "Back" : "Cancel"}
        </Button>
        {error ? (
          <Button onClick={onRecount}>Count again</Button>
        ) : (
          preview &&
          touched > 0 && (
            <Button tone="danger" disabled={referring > 0 && !cascade} onClick={() => start({ preview, cascade })}>
              {preview.kind === "delete" ? "Erase" : "Update"} {plural(touched + (cascade ? referring : 0), "row")}
            </Button>
          )
        )}
      </div>
    </>
  );
}
