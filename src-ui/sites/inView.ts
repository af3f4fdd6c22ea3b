import { useEffect } from "react";
import { create } from "zustand";
import type { Disclosure, SiteDisclosure } from "../backend/generated";

/** The sites of the query in front, for the status line. */
export const useSitesInView = create<{ stages: SiteDisclosure[] }>(() => ({ stages: [] }));

/** The last sites stay while the query has a fault, so that the status line does not flicker with typing. */
export function useReportSites(disclosure: Disclosure | null | undefined): void {
  useEffect(() => {
    if (disclosure) useSitesInView.setState({ stages: disclosure.sites });
  }, [disclosure]);
  useEffect(() => () => useSitesInView.setState({ stages: [] }), []);
}
