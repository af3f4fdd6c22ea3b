// Whether a tab shows the grid or a chart. A tab with a chart shows it, and that is what is kept in the workspace.
import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { create } from "zustand";
import { call } from "../backend/call";
import type { Chart, Tab } from "../backend/generated";
import { editTab, onTabClosed } from "../desk/desk";
import type { Result } from "./runs";

type View = {
  /** The engine chooses a chart for each result, until the analyst changes one. */
  isAutomatic: boolean;
  /** The analyst's chart, while the grid is shown. */
  setAside: Chart | null;
};

const useViews = create<Record<string, View | undefined>>(() => ({}));

function show(tab: string, chart: Chart | null, view: View | undefined): void {
  useViews.setState({ [tab]: view });
  editTab(tab, { chart });
}

export const showChosenChart = (tab: string): void => show(tab, null, { isAutomatic: true, setAside: null });

export const setChart = (tab: string, chart: Chart): void => show(tab, chart, undefined);

export function showGrid({ id, chart }: Tab): void {
  show(id, null, { isAutomatic: false, setAside: useViews.getState()[id]?.isAutomatic ? null : chart });
}

export function showChart({ id }: Tab): void {
  const chart = useViews.getState()[id]?.setAside;
  if (chart) setChart(id, chart);
  else showChosenChart(id);
}

/** Null for the grid. A chart that the engine chooses is written to the tab, so that it is saved as it is seen. */
export function useChartView({ id, chart }: Tab, result: Result | undefined): { chart: Chart | null } | null {
  const isAutomatic = useViews((views) => views[id]?.isAutomatic ?? false);
  const run = result?.run?.status.state === "done" ? result.run.id : null;
  const chosen = useQuery({
    queryKey: ["draw", run, null],
    queryFn: () => call("draw", { run: run!, query: result!.origin.query, chart: null, kind: null }),
    enabled: isAutomatic && run !== null,
    staleTime: Infinity,
    gcTime: 0,
  }).data?.chart;
  useEffect(() => {
    if (isAutomatic && chosen) editTab(id, { chart: chosen });
  }, [id, isAutomatic, chosen]);
  return isAutomatic ? { chart: null } : chart && { chart };
}

onTabClosed((tab) => useViews.setState({ [tab]: undefined }));
