import { useQuery } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { call } from "../../backend/call";
import type { Drill, Question, StepColumn } from "../../backend/generated";
import type { MenuItem } from "../../design/Menu";
import { toastError } from "../../design/toasts";
import { fresh } from "../controls/fresh";
import { conditionOn } from "../filter/checks";
import { usualGrouping } from "../summarize/naming";
import { BreakOutPicker } from "./BreakOutPicker";
import { showAndRun, showQuestion, type Source } from "./drilled";
import { aimOf, type Target } from "./target";

type Shape = {
  question: Question;
  columns: StepColumn[];
  /** The columns before the last summary. */
  summarized: StepColumn[];
};

async function shapeOf({ query, parameters }: Source): Promise<Shape> {
  // A filter on no cells is the query itself, as steps.
  const question =
    query.kind === "steps"
      ? query.question
      : await call("drill", { query, drill: { kind: "filter", cells: {}, exclude: false } });
  const { steps } = await call("outline", { question, parameters });
  const summary = question.steps.findLastIndex(({ kind }) => kind === "summarize");
  return {
    question,
    columns: steps.at(-1)?.columns ?? [],
    summarized: steps.at(summary < 0 ? -1 : summary - 1)?.columns ?? [],
  };
}

type Drills = {
  isReady: boolean;
  drillsAt: (target: Target) => MenuItem[];
  /** The list of columns to break out by, while it is open. */
  picker: ReactNode;
};

/** Where a result's cells, headings and marks can lead. */
export function useDrills(source: Source, onPickerClosed?: () => void): Drills {
  const { query, parameters } = source;
  const [breaking, setBreaking] = useState<Target | null>(null);
  const { data: shape, isPending } = useQuery({
    queryKey: ["drill", query, parameters],
    queryFn: () => shapeOf(source),
    gcTime: 0,
  });

  function go(drill: Drill): void {
    call("drill", { query, drill }).then((question) => showAndRun(source, drill.kind, question), toastError);
  }

  function breakOut(cells: Target["cells"], column: StepColumn): void {
    go({ kind: "breakOut", cells, column: column.id, into: usualGrouping(column) });
  }

  function addFilter({ question }: Shape, column: StepColumn): void {
    const condition = { kind: "all" as const, of: [fresh(conditionOn(column))] };
    showQuestion(source, "filter", { ...question, steps: [...question.steps, { kind: "filter", condition }] });
  }

  function drillsAt(target: Target): MenuItem[] {
    const { picked, groups, measure, isSummary } = aimOf(target, shape?.columns ?? []);
    const hasCells = Object.keys(picked).length > 0;
    const heading = hasCells ? undefined : shape?.columns.find(({ heading }) => heading === target.column);
    return [
      { label: "Filter by this", run: hasCells && (() => go({ kind: "filter", cells: picked, exclude: false })) },
      { label: "Exclude this", run: hasCells && (() => go({ kind: "filter", cells: picked, exclude: true })) },
      { label: "Filter by this column", run: shape && heading && (() => addFilter(shape, heading)) },
      { label: "Break out by this column", run: !isSummary && heading && (() => breakOut({}, heading)) },
      { label: "See these rows", run: isSummary && (() => go({ kind: "rows", cells: groups, measure })) },
      { label: "Break out by…", staysOpen: true, run: isSummary && (() => setBreaking(target)) },
    ];
  }

  const picker = breaking && shape && (
    <BreakOutPicker
      at={breaking}
      columns={shape.summarized}
      onChoose={(column) => breakOut(aimOf(breaking, shape.columns).groups, column)}
      onClose={() => {
        setBreaking(null);
        onPickerClosed?.();
      }}
    />
  );
  return { isReady: !isPending, drillsAt, picker };
}
