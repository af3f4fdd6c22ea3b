// Edits to reports, from when they are made until the workspace has them.
import { create } from "zustand";
import { call } from "../backend/call";
import type { Report } from "../backend/generated";
import { cache, refresh } from "../backend/queries";
import { Autosave, type SaveState } from "../desk/Autosave";
import { onLocked, onLocking } from "../workspace/session";

type Draft = { report: Report; saving: SaveState };

export const useDrafts = create<Record<string, Draft | undefined>>(() => ({}));

const savers = new Map<string, Autosave<Report>>();

const STORED = { queryKey: ["reports", {}] };

const currentReport = (id: string): Report | undefined =>
  useDrafts.getState()[id]?.report ?? cache.getQueryData<Report[]>(STORED.queryKey)?.find((report) => report.id === id);

export async function storeReport(report: Report): Promise<Report> {
  const stored = await call("saveReport", { report });
  // What was asked for earlier would bring the old revision back.
  await Promise.all([cache.cancelQueries(STORED), cache.cancelQueries({ queryKey: ["reportState", stored.id] })]);
  cache.setQueryData<Report[]>(STORED.queryKey, (reports = []) =>
    report.id ? reports.map((other) => (other.id === stored.id ? stored : other)) : [...reports, stored],
  );
  void refresh("reports", "reportState");
  return stored;
}

/** Each save names the revision that the one before it made, so an edit from elsewhere is never overwritten. */
function startSaving({ id, revision }: Report): Autosave<Report> {
  const saver = new Autosave<Report>(
    async (report) => ({ revision } = await storeReport({ ...report, revision })),
    (saving) => {
      if (saving.kind === "saved") discardDraft(id);
      else useDrafts.setState(({ [id]: draft }) => ({ [id]: draft && { ...draft, saving } }));
    },
  );
  savers.set(id, saver);
  return saver;
}

export function editReport(id: string, edit: (report: Report) => Report): void {
  const before = currentReport(id);
  if (!before) return;
  const report = edit(before);
  useDrafts.setState(({ [id]: draft }) => ({ [id]: { report, saving: draft?.saving ?? { kind: "saving" } } }));
  (savers.get(id) ?? startSaving(before)).change(report);
}

export function discardDraft(id: string): void {
  savers.get(id)?.discard();
  savers.delete(id);
  useDrafts.setState({ [id]: undefined });
}

/** Throws unless the workspace now has the report as it is on the screen. */
export async function flushReport(id: string): Promise<void> {
  await savers.get(id)?.flush();
  const saving = useDrafts.getState()[id]?.saving;
  if (saving?.kind === "failed") throw saving.error;
}

/** For a dialog: an edit that the engine refuses is thrown, and changes nothing. */
export async function saveEdit(id: string, edit: (report: Report) => Report): Promise<Report> {
  await flushReport(id);
  const report = currentReport(id);
  if (!report) throw new Error("This report has been deleted.");
  return storeReport(edit(report));
}

async function flushAll(): Promise<void> {
  await Promise.all([...savers.values()].map((saver) => saver.flush()));
}

onLocking(flushAll);
onLocked(() => [...savers.keys()].forEach(discardDraft));
addEventListener("blur", () => void flushAll());
addEventListener("beforeunload", (event) => {
  if (savers.size === 0) return;
  void flushAll();
  event.preventDefault();
});
