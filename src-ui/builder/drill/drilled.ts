// Where a drilled question is shown, and its first run.
import { useEffect, useEffectEvent } from "react";
import type { Drill, Query, Question } from "../../backend/generated";
import { isJoint, JOINT_RUNS_WAIT } from "../../collab/asking/joint";
import { toast } from "../../design/toasts";
import { findTab, openTab } from "../../desk/desk";
import { isOfTab } from "../../results/runs";
import { showChosenChart } from "../../results/view";
import { editQuestion } from "../edits/history";
import type { Outlined } from "../useOutline";

/** The result that is drilled from, and its tab if it has one. */
export type Source = { query: Query; parameters: Record<string, string>; tab?: string };

const TITLES: Record<Drill["kind"], string> = { filter: "Filtered", rows: "Rows", breakOut: "Broken out" };

const awaitingRun = new WeakSet<Question>();

/** A builder is edited in place, unless that would throw away edits that were made since the result. */
export function showQuestion(source: Source, kind: Drill["kind"], question: Question): void {
  const from = findTab(({ id }) => id === source.tab);
  const isInPlace = from && kind !== "rows" && isOfTab(source, from);
  const title = from ? `${from.title}: ${TITLES[kind].toLowerCase()}` : TITLES[kind];
  const chart = kind === "filter" ? (from?.chart ?? null) : null;
  const id = isInPlace ? from.id : openTab({ title, question, parameters: source.parameters, chart });
  if (isInPlace) editQuestion(id, question);
  // Other groups need another chart.
  if (kind === "breakOut" && (!from || from.chart)) showChosenChart(id);
}

export function showAndRun(source: Source, kind: Drill["kind"], question: Question): void {
  awaitingRun.add(question);
  showQuestion(source, kind, question);
}

/** A drill runs by itself, unless a preview of it would wait for a click, or it might spend from a budget or ask other members. */
export function useDrilledRun(question: Question, { outline, padded, isCurrent, run }: Outlined): void {
  const decide = useEffectEvent(() => {
    const isPrivate = padded !== null && padded.padding.epsilon !== null;
    const spends =
      outline && isJoint(outline.explanation) ? JOINT_RUNS_WAIT : isPrivate && "Private padding spends from a budget.";
    const waits = spends || outline?.steps.at(-1)?.previewWaits;
    if (waits) toast(`Press Run when you are ready. ${waits}`);
    else run();
  });
  useEffect(() => {
    if (isCurrent && awaitingRun.delete(question)) decide();
  }, [question, isCurrent]);
}
