// What a collaboration's page shows.
import { create } from "zustand";
import { showPage } from "../desk/desk";
import { onLocked } from "../workspace/session";

export type View = "agreement" | "queries" | "tables" | "audit";

/** `agreement` is a digest. Null leaves the choice to the page. */
type Reading = { view: View | null; agreement: string | null };

export const useReading = create<Reading>(() => ({ view: null, agreement: null }));

export function showCollaboration(name: string, view: View | null = null, agreement: string | null = null): void {
  useReading.setState({ view, agreement });
  showPage({ kind: "collaboration", name });
}

onLocked(() => useReading.setState(useReading.getInitialState()));
