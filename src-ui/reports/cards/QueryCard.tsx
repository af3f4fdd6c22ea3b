import { ChartColumn, Play, ReceiptText, ScanEye, SquareArrowOutUpRight } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { Card, CardContent, CardState, Report } from "../../backend/generated";
import { DrillMenu } from "../../builder/drill/DrillMenu";
import { FigureView } from "../../charts/FigureView";
import { canDrill, type Pick } from "../../charts/pick";
import { ErrorNotice } from "../../design/Notice";
import { Loading } from "../../design/states";
import { openSaved, useSavedQueries } from "../../saved/api";
import { titleOf } from "../document/titles";
import { editReport } from "../drafts";
import { withCardEdit } from "../edits";
import { useFailedAttempts, useRuns, type Values } from "../runs";
import { askedBy } from "./asked";
import { CardChartDialog } from "./CardChartDialog";
import { CardFrame } from "./CardFrame";
import { CardStatus } from "./CardStatus";
import { DisclosureDialog } from "./DisclosureDialog";
import { ReceiptDialog } from "./ReceiptDialog";

type QueryCardProps = {
  report: Report;
  card: Card;
  content: Extract<CardContent, { kind: "query" }>;
  state: CardState | undefined;
  /** The report's parameters, as its queries get them. */
  bound: Values;
  onRun: () => void;
};

export function QueryCard({ report, card, content, state, bound, onRun }: QueryCardProps): ReactNode {
  const saved = useSavedQueries().data?.find(({ id }) => id === content.saved);
  const run = useRuns((runs) => runs[report.id]);
  const failedAttempt = useFailedAttempts((reports) => reports[report.id]?.get(card.id));
  const [dialog, setDialog] = useState<"disclosure" | "receipt" | "chart" | null>(null);
  const [pick, setPick] = useState<Pick | null>(null);
  const close = () => setDialog(null);

  const { result, disclosure } = state ?? {};
  const failure = state?.failure ?? failedAttempt;
  const title = titleOf(card);
  const activity = run?.running.includes(card.id) ? "Running…" : run?.waiting.includes(card.id) ? "Waiting…" : null;
  const asked = saved && askedBy(report, saved, bound);
  // The rows behind an outdated figure are not those that the query now asks for.
  const drills = saved && !state?.outdated && canDrill(content.chart ?? saved.chart);

  return (
    <CardFrame
      report={report.id}
      card={card}
      actions={[
        { label: "Run this card", icon: Play, run: !run && onRun },
        { label: "Chart settings", icon: ChartColumn, run: saved && (() => setDialog("chart")) },
        { label: "Open the query", icon: SquareArrowOutUpRight, run: saved && (() => openSaved(saved)) },
        { label: "Disclosure", icon: ScanEye, run: !!disclosure && (() => setDialog("disclosure")) },
        { label: "Receipt", icon: ReceiptText, run: !!result && (() => setDialog("receipt")) },
      ]}
      status={state && <CardStatus state={state} activity={activity} onDisclosure={() => setDialog("disclosure")} />}
    >
      {failure && failure.kind !== "cancelled" && !activity && (
        <div className="card-failure" tabIndex={0} role="group" aria-label="Failure">
          <ErrorNotice error={failure} />
        </div>
      )}
      {result ? (
        <FigureView
          figure={result.figure}
          warnings={result.warnings}
          label={title}
          onPick={drills ? setPick : undefined}
        />
      ) : activity || !state ? (
        <Loading>{activity ?? undefined}</Loading>
      ) : (
        <p className="empty muted">{!failure ? "Not run yet" : failure.kind === "cancelled" && "Stopped"}</p>
      )}

      {pick && asked && <DrillMenu {...asked} pick={pick} onClose={() => setPick(null)} />}
      {dialog === "disclosure" && disclosure && (
        <DisclosureDialog title={title} disclosure={disclosure} onClose={close} />
      )}
      {dialog === "receipt" && result && <ReceiptDialog title={title} signed={result.receipt} onClose={close} />}
      {dialog === "chart" && saved && asked && (
        <CardChartDialog
          {...asked}
          title={title}
          chart={content.chart}
          warnings={result?.warnings}
          savedChart={saved.chart}
          suppresses={report.smallGroups !== null}
          onApply={(chart) => {
            editReport(report.id, (all) => withCardEdit(all, card.id, { content: { ...content, chart } }));
            close();
            onRun();
          }}
          onClose={close}
        />
      )}
    </CardFrame>
  );
}
