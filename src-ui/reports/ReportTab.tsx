import "./reports.css";
import { FileX, LayoutDashboard } from "lucide-react";
import { useEffect, useMemo, type ReactNode } from "react";
import type { Card, CardState, Report, Tab } from "../backend/generated";
import { useJointConsent } from "../collab/asking/useJointConsent";
import { Button } from "../design/Button";
import { Notice } from "../design/Notice";
import { Empty, Loaded } from "../design/states";
import { useSettled } from "../design/useSettled";
import { closeTab, editTab } from "../desk/desk";
import { useReportSites } from "../sites/inView";
import { useReports } from "./api";
import { CardFrame } from "./cards/CardFrame";
import { CardGrid } from "./cards/CardGrid";
import { QueryCard } from "./cards/QueryCard";
import { TextCard } from "./cards/TextCard";
import { useDrafts } from "./drafts";
import { inReadingOrder } from "./layout";
import { valueOf } from "./parameters/missing";
import { ParameterBar } from "./parameters/ParameterBar";
import { ReportBar } from "./ReportBar";
import { runCards, useReportState, useValues } from "./runs";
import { SaveFailure } from "./SaveFailure";

const TYPING_PAUSE_MS = 200;

export function ReportTab({ tab }: { tab: Tab }): ReactNode {
  const reply = useReports();
  const draft = useDrafts((drafts) => drafts[tab.report ?? ""]);
  const stored = reply.data?.find(({ id }) => id === tab.report);
  useEffect(() => {
    if (stored && stored.name !== tab.title) editTab(tab.id, { title: stored.name });
  }, [stored, tab]);

  const report = draft?.report ?? stored;
  if (report) return <OpenReport report={report} />;
  return (
    <Loaded reply={reply} what="the report">
      {() => (
        <Empty
          icon={FileX}
          title="This report has been deleted"
          actions={<Button onClick={() => closeTab(tab.id)}>Close the tab</Button>}
        />
      )}
    </Loaded>
  );
}

function OpenReport({ report }: { report: Report }): ReactNode {
  const { id, cards, parameters } = report;
  const chosen = useValues((values) => values[id]);
  const { data: state, error } = useReportState(id, useSettled(chosen, TYPING_PAUSE_MS));
  const values = Object.fromEntries(
    parameters.map(({ name, default: usual }) => [name, valueOf(chosen ?? state?.parameters, name) ?? usual]),
  );
  useReportSites(useMemo(() => state?.cards.flatMap(({ disclosure }) => disclosure ?? []) ?? [], [state]));
  const consent = useJointConsent(id, values);

  const queries = inReadingOrder(cards).filter(({ content }) => content.kind === "query");
  const run = (cards: Card[]) => {
    const ids = cards.map((card) => card.id);
    const spends = ({ card, disclosure }: CardState) => ids.includes(card) && Boolean(disclosure?.agreed?.costs.length);
    consent.ask(spends, () => void runCards(id, ids, values));
  };
  const runAll = state && queries.length > 0 ? () => run(queries) : null;

  const view = (card: Card) => {
    const { content } = card;
    if (content.kind === "markdown") return <TextCard report={id} card={card} text={content.text} />;
    const own = state?.cards.find((other) => other.card === card.id);
    if (content.kind === "query") {
      return (
        <QueryCard
          report={report}
          card={card}
          content={content}
          state={own}
          bound={state?.bound ?? {}}
          onRun={() => run([card])}
        />
      );
    }
    return (
      <CardFrame report={id} card={card}>
        <div className="card-failure">
          <Notice tone="warning">{own?.failure?.message ?? "This card comes from a later version of Hadal."}</Notice>
        </div>
      </CardFrame>
    );
  };

  return (
    <div className="report fill">
      <ReportBar report={report} values={values} onRun={runAll} />
      <ParameterBar
        report={report}
        values={values}
        onValues={(values) => useValues.setState({ [id]: values })}
        onEnter={() => runAll?.()}
      />
      {consent.dialog}
      <SaveFailure report={report} />
      {error && <Notice tone="error">{error.message}</Notice>}
      {cards.length > 0 ? (
        <CardGrid report={report}>{view}</CardGrid>
      ) : (
        <Empty icon={LayoutDashboard} title="This report has no cards yet">
          “Add a card” puts a saved query or some text on it.
        </Empty>
      )}
    </div>
  );
}
