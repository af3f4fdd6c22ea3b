import "./builder.css";
import { Redo2, Undo2 } from "lucide-react";
import { useEffect, useMemo, useRef, type ReactNode } from "react";
import type { Question, Tab } from "../backend/generated";
import { IconButton } from "../design/Button";
import { shortcut } from "../design/keys";
import { useShortcut } from "../design/useShortcut";
import { editTab, openTab } from "../desk/desk";
import { DisclosurePanel } from "../disclosure/DisclosurePanel";
import { usePadding } from "../padding/choice";
import { Parameters } from "../query/Parameters";
import { withValues } from "../query/query";
import { QueryBar } from "../query/QueryBar";
import { QueryLayout } from "../query/QueryLayout";
import { ResultPane } from "../results/ResultPane";
import { startRun, useResults } from "../results/runs";
import { useReportSites } from "../sites/inView";
import { useDrilledRun } from "./drill/drilled";
import { followHeadings } from "./edits/headings";
import { editQuestion, redo, undo, useHistory } from "./edits/history";
import { parametersOf } from "./edits/parameters";
import { isTime } from "./kinds";
import { SettingContext } from "./setting";
import { SqlPanel } from "./SqlPanel";
import { StepList } from "./StepList";
import { TimeZonePicker } from "./TimeZonePicker";
import { isUnfinished } from "./unfinished";
import { useOutline } from "./useOutline";

export function BuilderTab({ tab, question }: { tab: Tab; question: Question }): ReactNode {
  const { id, saved } = tab;
  const { steps, timeZone } = question;
  const parameters = useMemo(() => withValues(tab.parameters), [tab.parameters]);
  const outlined = useOutline(question, parameters, usePadding(id), (query, running, first, padding) => {
    followHeadings(tab, first, running);
    const [warnings, columns] = [running.warnings, running.steps.at(-1)?.columns];
    startRun(id, query, { query: { kind: "steps", question }, parameters, warnings, columns }, padding);
  });
  const { outline, padded, isCurrent, error, run } = outlined;
  useDrilledRun(question, outlined);
  useReportSites(outline?.explanation.disclosure, outline?.explanation.collaboration);

  const area = useRef<HTMLElement>(null);
  useEffect(() => {
    // After the click or the closing dialog that led here has moved the focus.
    const focusing = setTimeout(() => document.activeElement === document.body && area.current?.focus());
    return () => clearTimeout(focusing);
  }, []);

  const { past, future } = useHistory(id);
  useShortcut("z", () => undo(id), { unlessTyping: true });
  useShortcut("z", () => redo(id), { unlessTyping: true, shift: true });
  useShortcut("y", () => redo(id), { unlessTyping: true });

  const uses = parametersOf(steps, outline?.steps);
  const names = [...new Set([...uses.map(({ name }) => name), ...(outline?.explanation.parameters ?? [])])];
  const dates = uses.flatMap(({ name, column }) => (column && isTime(column) ? name : []));
  const hasResult = useResults((results) => results[id] !== undefined);
  const sql = outline?.sql ?? null;
  const isWaiting =
    sql === null && outline?.steps.every(({ problem }, at) => !problem || !steps[at] || isUnfinished(steps[at]));
  const setting = useMemo(() => ({ timeZone, parameters, isCurrent, saved }), [timeZone, parameters, isCurrent, saved]);

  const author = (
    <>
      <QueryBar tab={tab} canRun={steps[0] !== undefined && !isUnfinished(steps[0])} onRun={run}>
        <IconButton
          icon={Undo2}
          label="Undo"
          title={`Undo (${shortcut("Z")})`}
          disabled={past.length === 0}
          onClick={() => undo(id)}
        />
        <IconButton
          icon={Redo2}
          label="Redo"
          title={`Redo (${shortcut("⇧ Z")})`}
          disabled={future.length === 0}
          onClick={() => redo(id)}
        />
        <TimeZonePicker zone={timeZone} onChange={(timeZone) => editQuestion(id, { ...question, timeZone })} />
      </QueryBar>
      <section ref={area} tabIndex={-1} className="builder" aria-label="Steps" aria-busy={!isCurrent}>
        <SettingContext value={setting}>
          <StepList
            steps={steps}
            outlines={outline?.steps}
            onChange={(steps) => editQuestion(id, { ...question, steps })}
          />
        </SettingContext>
      </section>
      <Parameters
        names={names}
        dates={dates}
        values={tab.parameters}
        onChange={(parameters) => editTab(id, { parameters })}
        onEnter={run}
      />
    </>
  );
  const openAsSql = () => openTab({ title: `${tab.title} (SQL)`, sql: sql ?? "", parameters, chart: tab.chart });
  return (
    <QueryLayout
      author={author}
      showsChart={tab.chart !== null}
      result={hasResult ? <ResultPane tab={tab} /> : null}
      disclosure={
        <DisclosurePanel
          explained={{ explanation: isWaiting ? undefined : outline?.explanation, padded, isCurrent, error }}
          ofSelection={false}
          query={sql === null ? undefined : { sql, parameters }}
          tab={id}
        />
      }
      isPadded={padded !== null}
      sql={<SqlPanel sql={sql} onOpen={sql === null ? undefined : openAsSql} />}
    />
  );
}
