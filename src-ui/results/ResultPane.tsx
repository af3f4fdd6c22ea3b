import "./results.css";
import { CircleStop, LoaderCircle, Rows3 } from "lucide-react";
import type { ReactNode } from "react";
import { isCancellation } from "../backend/failure";
import { shortcut } from "../design/keys";
import { ErrorNotice } from "../design/Notice";
import { duration, plural } from "../design/quantities";
import { Empty, Loading } from "../design/states";
import { ExportMenu } from "./ExportMenu";
import { Grid } from "./grid/Grid";
import { isRunning, nextSort, sortResult, useResults, type Result } from "./runs";

export function ResultPane({ owner, title }: { owner: string; title: string }): ReactNode {
  const result = useResults((results) => results[owner]);
  const whole = result?.run?.status.state === "done" ? (result.sorted ?? result.run) : null;
  return (
    <section className="fill" aria-label="Result">
      <header className="result-bar row">
        <h2>Result</h2>
        <span className="row muted" role="status" aria-busy={isRunning(result)}>
          {result && <Summary result={result} />}
        </span>
        <ExportMenu run={whole?.id ?? null} title={title} />
      </header>
      <Body owner={owner} result={result} />
    </section>
  );
}

function Summary({ result }: { result: Result }): ReactNode {
  const rows = plural(result.run?.status.rows ?? 0, "row");
  const spinner = <LoaderCircle className="spinner" />;
  if (result.error)
    return isCancellation(result.error) ? `Stopped after ${rows}. This is not the whole answer.` : "Failed";
  if (!result.run || isRunning(result))
    return (
      <>
        {spinner} {result.run?.status.rows ? `${rows} so far` : "Running"}
      </>
    );
  if (result.sort !== (result.sorted?.sort ?? null))
    return (
      <>
        {spinner} Sorting {rows}
      </>
    );
  return `${rows} in ${duration(result.run.status.elapsedMs)}`;
}

function Body({ owner, result }: { owner: string; result: Result | undefined }): ReactNode {
  if (!result) {
    return (
      <Empty icon={Rows3} title="No result yet">
        Press {shortcut("Enter")} to run the query, or only the text that you select.
      </Empty>
    );
  }
  const { run, sort, sorted, error } = result;
  // Rows that came before a failure are not an answer, so they are not shown.
  if (error && !isCancellation(error)) {
    return (
      <div className="result-failure">
        <ErrorNotice error={error} />
      </div>
    );
  }
  const isDone = run?.status.state === "done";
  if (!run || (run.status.rows === 0 && !isDone)) {
    return error ? <Empty icon={CircleStop} title="Stopped before the first row" /> : <Loading>Running…</Loading>;
  }
  return (
    <Grid
      key={`${run.id}/${run.status.attempt}`}
      run={sorted ?? run}
      sort={sorted?.sort ?? null}
      onSort={isDone ? (column) => void sortResult(owner, nextSort(sort, column)) : undefined}
    />
  );
}
