import { useEffect } from "react";
import { create } from "zustand";
import type { Disclosure, SiteDisclosure } from "../backend/generated";

type InView = { stages: SiteDisclosure[]; collaborations: string[] };

/** The sites of the query in front, and the ids of its collaborations, for the status line. */
export const useSitesInView = create<InView>(() => ({ stages: [], collaborations: [] }));

/** The last sites stay while the query has a fault, so that the status line does not flicker with typing. */
export function useReportSites(
  disclosed: Disclosure | Disclosure[] | null | undefined,
  collaboration?: string | null,
): void {
  useEffect(() => {
    if (!disclosed && !collaboration) return;
    const all = [disclosed ?? []].flat();
    useSitesInView.setState({
      stages: all.flatMap(({ sites, agreed }) => (agreed ? [] : sites)),
      collaborations: collaboration ? [collaboration] : all.flatMap(({ agreed }) => agreed?.collaboration ?? []),
    });
  }, [disclosed, collaboration]);
  useEffect(() => () => useSitesInView.setState(useSitesInView.getInitialState()), []);
}
