// What a tab and a saved query have in common.
import type { Chart, SavedQuery, Tab } from "../backend/generated";
import { isSame } from "../backend/isSame";

type Content = Pick<SavedQuery, "query" | "chart" | "parameters">;

/** How a tab that shows the grid is saved. */
const GRID: Chart = { kind: "table", by: [], series: null, values: [], stacked: false, columns: {} };

export function contentOf({ question, sql, chart, parameters }: Tab): Content {
  return { query: question ? { kind: "steps", question } : { kind: "sql", sql }, chart: chart ?? GRID, parameters };
}

export function tabOf({ id, name, query, chart, parameters }: SavedQuery): Omit<Tab, "id"> {
  return {
    title: name,
    sql: query.kind === "sql" ? query.sql : "",
    question: query.kind === "steps" ? query.question : null,
    chart: isSame(chart, GRID) ? null : chart,
    parameters,
    saved: id,
    report: null,
  };
}

export function hasChanges(tab: Tab, { name, query, chart, parameters }: SavedQuery): boolean {
  return tab.title.trim() !== name || !isSame(contentOf(tab), { query, chart, parameters });
}
