import { Play, Square } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { Tab } from "../backend/generated";
import { Button } from "../design/Button";
import { verbatim } from "../design/Field";
import { shortcut } from "../design/keys";
import { useShortcut } from "../design/useShortcut";
import { editTab } from "../desk/desk";
import { DisclosurePanel } from "../disclosure/DisclosurePanel";
import { locate, type Excerpt } from "../editor/excerpt";
import { SqlEditor } from "../editor/SqlEditor";
import { ResultPane } from "../results/ResultPane";
import { isRunning, startRun, stopRun, useResults } from "../results/runs";
import { useReportSites } from "../sites/inView";
import { Parameters } from "./Parameters";
import { queryOf } from "./query";
import { QueryLayout } from "./QueryLayout";
import { useDisclosedRun } from "./useDisclosedRun";

export function SqlTab({ tab }: { tab: Tab }): ReactNode {
  const [selection, setSelection] = useState<Excerpt | null>(null);
  const excerpt = selection ?? { text: tab.sql, start: 0 };
  const { explained, run } = useDisclosedRun(queryOf(excerpt.text, tab.parameters), (query) => startRun(tab.id, query));
  const running = useResults((results) => isRunning(results[tab.id]));
  useShortcut("Enter", run);

  const { explanation, isCurrent } = explained;
  useReportSites(explanation?.disclosure);

  const failure = isCurrent ? explanation?.failure : null;
  const underline = failure?.span ? { ...locate(failure.span, excerpt), message: failure.message } : null;

  const author = (
    <>
      <div className="query-bar row">
        <input
          className="query-title"
          aria-label="Name of this tab"
          {...verbatim}
          value={tab.title}
          onChange={(event) => editTab(tab.id, { title: event.target.value })}
          onBlur={() => tab.title.trim() === "" && editTab(tab.id, { title: "Untitled" })}
        />
        {running && (
          <Button icon={Square} onClick={() => stopRun(tab.id)}>
            Stop
          </Button>
        )}
        <Button tone="primary" icon={Play} disabled={excerpt.text.trim() === ""} onClick={run}>
          {selection ? "Run selection" : "Run"}
          <kbd aria-hidden>{shortcut("↵")}</kbd>
        </Button>
      </div>
      <SqlEditor tab={tab} underline={underline} onText={(sql) => editTab(tab.id, { sql })} onSelect={setSelection} />
      <Parameters
        names={explanation?.parameters ?? []}
        values={tab.parameters}
        onChange={(parameters) => editTab(tab.id, { parameters })}
        onEnter={run}
      />
    </>
  );
  return (
    <QueryLayout
      author={author}
      result={<ResultPane owner={tab.id} title={tab.title} />}
      disclosure={<DisclosurePanel explained={explained} ofSelection={selection !== null} />}
    />
  );
}
