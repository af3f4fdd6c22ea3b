import { useQuery } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { useEffect, useEffectEvent, useId, useState, type ReactNode } from "react";
import { call } from "../../backend/call";
import type { Chart } from "../../backend/generated";
import { ResultChart } from "../../charts/ResultChart";
import { isJoint, JOINT_RUNS_WAIT } from "../../collab/asking/joint";
import { Button } from "../../design/Button";
import { Dialog } from "../../design/Dialog";
import { Empty, Failed, Loaded, Loading } from "../../design/states";
import { DisclosurePanel } from "../../disclosure/DisclosurePanel";
import { useDisclosedRun } from "../../query/useDisclosedRun";
import { closeResult, startRun, useResults } from "../../results/runs";
import type { Asked } from "./asked";

type Titled = Asked & { title: string; warnings?: string[] };

type DialogProps = Titled & {
  /** Null is the saved query's. */
  chart: Chart | null;
  savedChart: Chart;
  suppresses: boolean;
  onApply: (chart: Chart | null) => void;
  onClose: () => void;
};

async function sqlOf({ query, parameters }: Asked): Promise<string> {
  if (query.kind === "sql") return query.sql;
  const outline = query.kind === "steps" ? await call("outline", { question: query.question, parameters }) : null;
  if (outline?.sql) return outline.sql;
  throw new Error(outline?.steps.find(({ problem }) => problem)?.problem ?? "It comes from a later version of Hadal.");
}

/** A card keeps only the columns that it shows, so choosing others takes a run of its query. */
export function CardChartDialog({
  chart: own,
  savedChart,
  suppresses,
  onApply,
  onClose,
  ...asked
}: DialogProps): ReactNode {
  const { query, parameters, title } = asked;
  const [chart, setChart] = useState(own);
  const sql = useQuery({
    queryKey: ["cardSql", query, parameters],
    queryFn: () => sqlOf(asked),
    gcTime: 0,
  });
  const description = `For this card alone.${suppresses ? " Small groups are suppressed on the card, but not here, so no image can be saved." : ""}`;
  return (
    <Dialog large title={`Chart of ${title}`} description={description} onClose={onClose}>
      <Loaded reply={sql} what="the query">
        {(sql) => (
          <Trial {...asked} sql={sql} forbidsImages={suppresses} chart={chart ?? savedChart} onChart={setChart} />
        )}
      </Loaded>
      <div className="dialog-foot">
        <Button tone="quiet" disabled={!chart} onClick={() => setChart(null)}>
          Use the saved query’s chart
        </Button>
        <Button className="push" onClick={onClose}>
          Cancel
        </Button>
        <Button tone="primary" onClick={() => onApply(chart)}>
          Apply and run
        </Button>
      </div>
    </Dialog>
  );
}

type TrialProps = Titled & { sql: string; forbidsImages: boolean; chart: Chart; onChart: (chart: Chart) => void };

function Trial({ sql, parameters, ...chart }: TrialProps): ReactNode {
  const owner = useId();
  const { explained, run } = useDisclosedRun({ sql, parameters }, (written) =>
    startRun(owner, written, { query: chart.query, parameters, warnings: [] }),
  );
  const result = useResults((results) => results[owner]);
  const { explanation } = explained;
  const waits = explanation && isJoint(explanation);
  const start = useEffectEvent(run);
  useEffect(() => {
    if (waits === false) start();
  }, [waits]);
  useEffect(() => () => closeResult(owner), [owner]);

  const lacksValues = explanation?.disclosure === null && "Give the report’s parameters values first.";
  const error = result?.error ?? explained.error ?? explanation?.failure ?? lacksValues;
  return (
    <div className="card-trial">
      {error ? (
        <Failed title="The query did not run" error={error} retry={run} />
      ) : result?.run?.status.state === "done" ? (
        <ResultChart {...chart} run={result.run.id} startsWithSettings />
      ) : waits && !result ? (
        <Empty icon={Play} title="Choosing a chart takes a run" actions={<Button onClick={run}>Run the query</Button>}>
          {JOINT_RUNS_WAIT}
        </Empty>
      ) : (
        <Loading>Running the query…</Loading>
      )}
      <DisclosurePanel explained={explained} ofSelection={false} />
    </div>
  );
}
