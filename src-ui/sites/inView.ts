import { useEffect } from "react";
import { create } from "zustand";
import type { Disclosure } from "../backend/generated";

/** The sites of the query in front, for the status line. */
export const useSitesInView = create<{ names: string[] }>(() => ({ names: [] }));

/** The last sites stay while the query has a fault, so that the status line does not flicker with typing. */
export function useReportSites(disclosure: Disclosure | null | undefined): void {
  useEffect(() => {
    if (disclosure) useSitesInView.setState({ names: disclosure.sites.map(({ site }) => site) });
  }, [disclosure]);
  useEffect(() => () => useSitesInView.setState({ names: [] }), []);
}
