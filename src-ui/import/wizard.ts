// The wizard's steps, and the engine's jobs that lead from one to the next.
import { create } from "zustand";
import { call } from "../backend/call";
import { isCancellation } from "../backend/failure";
import type { ImportedTable, Progress, Source, TableImport } from "../backend/generated";
import { followJob } from "../backend/jobs";
import type { ChosenFile } from "../backend/platform";
import { refreshCatalog } from "../backend/queries";
import { closeSource, openSource } from "../backend/sources";
import { draftOf, policiesOf, withPolicies, type Draft } from "./draft";

type Wizard = {
  isOpen: boolean;
  drafts: Draft[];
  /** Set while files are being read or imported. */
  work: { progress: Progress; cancel: () => void } | null;
  imported: ImportedTable[] | null;
  error: unknown;
};

export const useWizard = create<Wizard>(() => ({ isOpen: false, drafts: [], work: null, imported: null, error: null }));

const { getState: get, setState: set } = useWizard;

/** Changes when the wizard closes, so that work which ends later leaves the next wizard alone. */
let opening = 0;

export function openWizard(): void {
  set({ isOpen: true });
}

export function closeWizard(): void {
  opening++;
  get().work?.cancel();
  for (const { file } of get().drafts) closeSource(file.source);
  set(useWizard.getInitialState());
}

export function setDrafts(drafts: Draft[]): void {
  set({ drafts, error: null });
}

export function removeDraft(draft: Draft): void {
  closeSource(draft.file.source);
  setDrafts(get().drafts.filter((other) => other !== draft));
}

type Task = (report: (progress: Progress) => void, signal: AbortSignal) => Promise<Partial<Wizard>>;

async function perform(step: string, task: Task): Promise<void> {
  const mine = opening;
  const update = (change: Partial<Wizard>) => mine === opening && set(change);
  const controller = new AbortController();
  const report = (progress: Progress) => update({ work: { progress, cancel: () => controller.abort() } });
  update({ error: null });
  report({ step, done: 0, total: 0 });
  try {
    update({ ...(await task(report, controller.signal)), work: null });
  } catch (error) {
    update({ work: null, error: isCancellation(error) ? null : error });
  }
}

export async function addFiles(files: ChosenFile[]): Promise<void> {
  if (files.length === 0 || get().work) return;
  if (get().imported) closeWizard();
  openWizard();
  await perform("Reading", async (report, signal) => {
    const sources: Source[] = [];
    try {
      for (const file of files) sources.push(await openSource(file, report, signal));
      const previews = await followJob(await call("previewFiles", { sources }), "previews", report, signal);
      signal.throwIfAborted();
      return { drafts: [...get().drafts, ...previews.files.map(draftOf)] };
    } catch (error) {
      sources.forEach(closeSource);
      throw error;
    }
  });
}

export async function loadPolicyFile(file: File): Promise<void> {
  try {
    const policies = await call("readPolicy", { text: await file.text(), tables: policiesOf(get().drafts) });
    setDrafts(withPolicies(get().drafts, policies));
  } catch (error) {
    set({ error });
  }
}

/** A null site leaves each table where it is. */
export function runImport(tables: TableImport[], site: string | null): Promise<void> {
  return perform("Encrypting", async (report, signal) => {
    const job = await call("startImport", { tables, site, protection: site === null ? null : "enclave" });
    const outcome = await followJob(job, "imported", report, signal).finally(refreshCatalog);
    return { imported: outcome.tables };
  });
}
