import { useState } from "react";
import type { Outline, Tab } from "../backend/generated";
import { withHeadings } from "../charts/settings/edits";
import { editTab } from "../desk/desk";
import { useResults } from "../results/runs";

const headingsOf = ({ steps }: Outline) => steps.at(-1)?.columns.map(({ heading }) => heading) ?? [];

/** Renaming a measure must not break its chart. Call what this returns before a run replaces the last result. */
export function useChartFollowing({ id, chart }: Tab, outline: Outline | undefined): (running: Outline) => void {
  const [opened, setOpened] = useState(outline);
  if (!opened && outline) setOpened(outline);
  return (running) => {
    const shown = useResults.getState()[id]?.run?.status.columns.map(({ name }) => name);
    const before = shown?.length ? shown : headingsOf(opened ?? running);
    if (chart) editTab(id, { chart: withHeadings(chart, before, headingsOf(running)) });
  };
}
