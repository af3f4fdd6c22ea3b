import { useMutation } from "@tanstack/react-query";
import { ListTree } from "lucide-react";
import { useState, type ReactNode } from "react";
import { call } from "../backend/call";
import { EngineError, messageOf } from "../backend/failure";
import type { Tab } from "../backend/generated";
import { Button } from "../design/Button";
import { Notice } from "../design/Notice";
import { editTab, openTab } from "../desk/desk";
import { DisclosurePanel } from "../disclosure/DisclosurePanel";
import { EditDialog } from "../edit/EditDialog";
import { locate, type Excerpt } from "../editor/excerpt";
import { SqlEditor } from "../editor/SqlEditor";
import { usePadding } from "../padding/choice";
import { ResultPane } from "../results/ResultPane";
import { startRun, warnOf, type Origin } from "../results/runs";
import { useReportSites } from "../sites/inView";
import { Parameters } from "./Parameters";
import type { Query } from "./query";
import { QueryBar } from "./QueryBar";
import { QueryLayout } from "./QueryLayout";
import { useDisclosedRun } from "./useDisclosedRun";
import { warningsOf } from "./warnings";

export function SqlTab({ tab }: { tab: Tab }): ReactNode {
  const { parameters, chart } = tab;
  const [selection, setSelection] = useState<Excerpt | null>(null);
  const excerpt = selection ?? { text: tab.sql, start: 0 };
  const [edit, setEdit] = useState<Query | null>(null);
  const { explained, run } = useDisclosedRun(
    { sql: excerpt.text, parameters },
    (query, { isEdit }, padding) => {
      if (isEdit) return setEdit(query);
      const origin: Origin = { query: { kind: "sql", sql: query.sql }, parameters: query.parameters, warnings: [] };
      startRun(tab.id, query, origin, padding);
      void warningsOf(query).then((warnings) => warnOf(tab.id, origin, warnings));
    },
    usePadding(tab.id),
  );
  const { explanation, isCurrent } = explained;
  useReportSites(explanation?.disclosure, explanation?.collaboration);

  const toBuilder = useMutation({
    mutationFn: (sql: string) => call("stepsOf", { sql }),
    onSuccess: (question) =>
      openTab({ title: `${tab.title.replace(/ \(SQL\)$/, "")} (steps)`, question, parameters, chart }),
  });
  const refusal = toBuilder.variables === excerpt.text ? toBuilder.error : null;

  const failure = refusal instanceof EngineError ? refusal : isCurrent ? explanation?.failure : null;
  const underline = failure?.span ? { ...locate(failure.span, excerpt), message: failure.message } : null;
  const hasText = excerpt.text.trim() !== "";

  const author = (
    <>
      <QueryBar tab={tab} runLabel={selection ? "Run selection" : "Run"} canRun={hasText} onRun={run}>
        <Button
          tone="quiet"
          icon={ListTree}
          disabled={!hasText || explanation?.isEdit}
          onClick={() => toBuilder.mutate(excerpt.text)}
        >
          Open in builder
        </Button>
      </QueryBar>
      {refusal && (
        <div className="query-refusal" role="alert">
          <Notice tone="warning">{messageOf(refusal)}</Notice>
        </div>
      )}
      <SqlEditor tab={tab} underline={underline} onText={(sql) => editTab(tab.id, { sql })} onSelect={setSelection} />
      <Parameters
        names={explanation?.parameters ?? []}
        values={parameters}
        allowsEmpty
        onChange={(parameters) => editTab(tab.id, { parameters })}
        onEnter={run}
      />
      {edit && <EditDialog query={edit} onClose={() => setEdit(null)} />}
    </>
  );
  return (
    <QueryLayout
      showsChart={tab.chart !== null}
      author={author}
      result={<ResultPane tab={tab} />}
      disclosure={
        <DisclosurePanel
          explained={explained}
          ofSelection={selection !== null}
          query={{ sql: excerpt.text, parameters }}
          tab={tab.id}
        />
      }
    />
  );
}
