import type { Outline, Tab } from "../../backend/generated";
import { withHeadings } from "../../charts/settings/edits";
import { editTab } from "../../desk/desk";
import { useResults } from "../../results/runs";

const headingsOf = ({ steps }: Outline) => steps.at(-1)?.columns.map(({ heading }) => heading) ?? [];

/** Renaming a measure must not break its chart, which names the last result's columns, or else those of `first`. */
export function followHeadings({ id, chart }: Tab, first: Outline, running: Outline): void {
  if (!chart) return;
  const shown = useResults.getState()[id]?.run?.status.columns.map(({ name }) => name);
  editTab(id, { chart: withHeadings(chart, shown?.length ? shown : headingsOf(first), headingsOf(running)) });
}
