import "./results.css";
import { ChartColumn, CircleStop, LoaderCircle, Rows3, Table2 } from "lucide-react";
import { useState, type ReactNode } from "react";
import { isCancellation } from "../backend/failure";
import type { Chart, Tab } from "../backend/generated";
import { DrillMenu } from "../builder/drill/DrillMenu";
import { useDrills } from "../builder/drill/useDrills";
import { ResultChart, type Pick } from "../charts/ResultChart";
import { Button } from "../design/Button";
import { shortcut } from "../design/keys";
import { ErrorNotice, Notice, Remarks } from "../design/Notice";
import { ProgressBar } from "../design/ProgressBar";
import { byteSize, duration, plural } from "../design/quantities";
import { Empty, Loading } from "../design/states";
import { ExportMenu } from "./ExportMenu";
import { Grid } from "./grid/Grid";
import { isOfTab, isRunning, nextSort, sortResult, useResults, type Result, type Run } from "./runs";
import { setChart, showChart, showGrid, useChartView } from "./view";
import { AbsentWorkers, WorkerLoads } from "./WorkerLoads";

export function ResultPane({ tab }: { tab: Tab }): ReactNode {
  const result = useResults((results) => results[tab.id]);
  const whole = result?.run?.status.state === "done" ? (result.sorted ?? result.run) : null;
  const finished = result?.run?.status.state === "done" ? result.run.status : null;
  const view = useChartView(tab, result);
  return (
    <section className="fill" aria-label="Result">
      <header className="result-bar row">
        <h2>Result</h2>
        <span className="row muted" role="status" aria-busy={isRunning(result)}>
          {result && <Summary result={result} />}
        </span>
        {finished && <WorkerLoads workers={finished.workers} />}
        {result && tab.question && !isOfTab(result.origin, tab) && (
          <span className="chip warning">Edited since this run</span>
        )}
        <div className="result-views push" role="group" aria-label="Show the result as">
          <Button tone="quiet" icon={Table2} title="Table" aria-pressed={!view} onClick={() => view && showGrid(tab)}>
            Table
          </Button>
          <Button
            tone="quiet"
            icon={ChartColumn}
            title="Chart"
            aria-pressed={view !== null}
            onClick={() => view || showChart(tab)}
          >
            Chart
          </Button>
        </div>
        <ExportMenu run={whole?.id ?? null} title={tab.title} warnings={result?.origin.warnings ?? []} />
      </header>
      {result?.origin.warnings.map((warning) => (
        <div key={warning} className="result-warning">
          <Notice tone="warning">{warning}</Notice>
        </div>
      ))}
      {finished && finished.notes.length > 0 && (
        <div className="result-warning">
          <Remarks tone={finished.isMadeUp ? "warning" : "info"} sentences={finished.notes} />
        </div>
      )}
      {finished && <AbsentWorkers addresses={finished.absent} />}
      <Body tab={tab} result={result} view={view} />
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
  const { elapsedMs, traffic } = result.run.status;
  const text = `${rows} in ${duration(elapsedMs)}${traffic ? `, with ${byteSize(traffic.bytes)} between the workers` : ""}`;
  return (
    <span className="truncate" title={text}>
      {text}
    </span>
  );
}

type BodyProps = { tab: Tab; result: Result | undefined; view: { chart: Chart | null } | null };

function Body({ tab, result, view }: BodyProps): ReactNode {
  if (!result) {
    return (
      <Empty icon={Rows3} title="No result yet">
        Press {shortcut("Enter")} to run the query, or only the text that you select.
      </Empty>
    );
  }
  const { run, error } = result;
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
    if (error) return <Empty icon={CircleStop} title="Stopped before the first row" />;
    if (!run?.status.progress) return <Loading>Running…</Loading>;
    const step = run.status.step ?? "The three workers are computing";
    return (
      <div className="result-progress">
        <ProgressBar progress={{ step, done: run.status.progress, total: 1 }} />
      </div>
    );
  }
  if (view && isDone) return <Charted tab={tab} result={result} run={run} chart={view.chart} />;
  if (view && !error) return <Loading>Running…</Loading>;
  return <Rows key={`${run.id}/${run.status.attempt}`} tab={tab} result={result} run={run} />;
}

type ShownProps = { tab: Tab; result: Result; run: Run };

function Rows({ tab, result: { origin, sort, sorted }, run }: ShownProps): ReactNode {
  const { drillsAt, picker } = useDrills({ ...origin, tab: tab.id });
  const isDone = run.status.state === "done";
  return (
    <>
      <Grid
        run={sorted ?? run}
        outlined={origin.columns}
        sort={sorted?.sort ?? null}
        onSort={isDone ? (column) => void sortResult(tab.id, nextSort(sort, column)) : undefined}
        drills={drillsAt}
      />
      {picker}
    </>
  );
}

function Charted({ tab, result: { origin }, run, chart }: ShownProps & { chart: Chart | null }): ReactNode {
  const [pick, setPick] = useState<Pick | null>(null);
  return (
    <>
      <ResultChart
        run={run.id}
        query={origin.query}
        title={tab.title}
        chart={chart}
        warnings={[...origin.warnings, ...run.status.notes]}
        onChart={(chart) => setChart(tab.id, chart)}
        onPick={setPick}
      />
      {pick && <DrillMenu {...origin} tab={tab.id} pick={pick} onClose={() => setPick(null)} />}
    </>
  );
}
