import { useEffect } from "react";
import { create } from "zustand";
import type { Disclosure, Failure, SiteDisclosure } from "../backend/generated";

/** A query that an agreement refuses has no site, not even this computer. */
type InView = { stages: SiteDisclosure[]; collaborations: string[]; isRefused: boolean };

/** The sites of the query in front, and the ids of its collaborations, for the status line. */
export const useSitesInView = create<InView>(() => ({ stages: [], collaborations: [], isRefused: false }));

/** The last sites stay while the query has a fault, so that the status line does not flicker with typing. */
export function useReportSites(
  disclosed: Disclosure | Disclosure[] | null | undefined,
  failure?: Failure | null,
): void {
  const isRefused = failure?.kind === "agreement";
  useEffect(() => {
    if (!disclosed && !isRefused) return;
    const all = [disclosed ?? []].flat();
    useSitesInView.setState({
      stages: all.flatMap(({ sites, agreed }) => (agreed ? [] : sites)),
      collaborations: all.flatMap(({ agreed }) => agreed?.collaboration ?? []),
      isRefused,
    });
  }, [disclosed, isRefused]);
  useEffect(() => () => useSitesInView.setState(useSitesInView.getInitialState()), []);
}
