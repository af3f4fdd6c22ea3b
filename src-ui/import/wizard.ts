// The wizard's steps, and the engine's jobs that lead from one to the next.
import { create } from "zustand";
import { call } from "../backend/call";
import { isCancellation } from "../backend/failure";
import type { ImportedTable, NamedPolicy, Progress, Protection, TableImport } from "../backend/generated";
import { isSame } from "../backend/isSame";
import { followJob } from "../backend/jobs";
import type { Chosen } from "../backend/platform";
import { refreshCatalog } from "../backend/queries";
import { closeSource, openSource } from "../backend/sources";
import { draftOf, partAt, tableOf, targetOf, withDraft, withPreviews, type Draft, type Part } from "./draft";
import { previewsOf } from "./reading/previews";
import { filesOf, withPolicy } from "./request";

type Wizard = {
  isOpen: boolean;
  /** The table that the wizard was opened for. */
  into: string | null;
  drafts: Draft[];
  /** Set while files are being uploaded or imported. */
  work: { progress: Progress; cancel: () => void } | null;
  /** Of the drafts that are being read. The others can be edited meanwhile. */
  reading: Progress;
  imported: ImportedTable[] | null;
  error: unknown;
};

const READING: Progress = { step: "Reading", done: 0, total: 0 };

export const useWizard = create<Wizard>(() => ({
  isOpen: false,
  into: null,
  drafts: [],
  work: null,
  reading: READING,
  imported: null,
  error: null,
}));

const { getState: get, setState: set } = useWizard;

/** Changes when the wizard closes, so that work which ends later leaves the next wizard alone. */
let opening = 0;

let reader: AbortController | undefined;

export function openWizard(): void {
  set({ isOpen: true });
}

export function addRowsTo(table: string): void {
  set({ isOpen: true, into: table });
}

export function closeWizard(): void {
  opening++;
  get().work?.cancel();
  setDrafts([]);
  set(useWizard.getInitialState());
}

const unread = (drafts: Draft[]) => drafts.filter(({ isReading }) => isReading);
const sourcesOf = (drafts: Draft[]) => new Set(drafts.flatMap(({ parts }) => parts.map(({ source }) => source)));

/** Reads the drafts that ask for it, and lets go of the uploads that none uses any more. */
export function setDrafts(drafts: Draft[]): void {
  const before = get().drafts;
  set({ drafts, error: null });
  const asked = (all: Draft[]) => unread(all).map((draft) => [draft.id, filesOf(draft)]);
  if (!isSame(asked(before), asked(drafts))) void read();
  const kept = sourcesOf(drafts);
  for (const source of sourcesOf(before)) if (!kept.has(source)) closeSource(source);
}

export const changeDraft = (draft: Draft): void => setDrafts(withDraft(get().drafts, draft));

async function read(): Promise<void> {
  reader?.abort();
  const { signal } = (reader = new AbortController());
  const pending = unread(get().drafts);
  if (pending.length === 0) return;
  set({ reading: READING });
  const fail = (failures: Map<number, unknown>) =>
    get().drafts.map((draft) =>
      failures.has(draft.id) ? { ...draft, isReading: false, failure: failures.get(draft.id) } : draft,
    );
  try {
    const { files, failures } = await previewsOf(pending, (reading) => signal.aborted || set({ reading }), signal);
    const tables = await call("tables", {});
    if (!signal.aborted) set({ drafts: withPreviews(fail(failures), files, tables) });
  } catch (error) {
    if (!signal.aborted) set({ drafts: fail(new Map(pending.map(({ id }) => [id, error]))) });
  }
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

export async function addFiles(chosen: Chosen[]): Promise<void> {
  if (chosen.length === 0 || get().work) return;
  if (get().imported) closeWizard();
  openWizard();
  await perform("Opening", async (report, signal) => {
    const { into } = get();
    const added: Draft[] = [];
    try {
      for (const item of chosen) {
        const [folder, files] = "folder" in item ? [item.folder, item.files] : [null, [item]];
        if (files.length === 0) throw new Error(`${folder} holds no file that can be imported.`);
        const parts: Part[] = [];
        added.push(draftOf(parts, { folder, target: into === null ? null : targetOf(into) }));
        for (const file of files) {
          parts.push(
            "path" in file ? partAt(file.path) : { source: await openSource(file, report, signal), name: file.name },
          );
        }
      }
      signal.throwIfAborted();
    } catch (error) {
      sourcesOf(added).forEach(closeSource);
      throw error;
    }
    setDrafts([...get().drafts, ...added]);
    return {};
  });
}

export async function loadPolicyFile(file: File, tables: NamedPolicy[]): Promise<void> {
  try {
    const policies = await call("readPolicy", { text: await file.text(), tables });
    setDrafts(
      get().drafts.map((draft) => {
        const loaded = policies.find(({ table }) => table === tableOf(draft));
        return loaded ? withPolicy(draft, loaded.policy) : draft;
      }),
    );
  } catch (error) {
    set({ error });
  }
}

/** A null site or protection leaves each table's as it is. */
export function runImport(tables: TableImport[], site: string | null, protection: Protection | null): Promise<void> {
  return perform("Encrypting", async (report, signal) => {
    const job = await call("startImport", { tables, site, protection });
    const outcome = await followJob(job, "imported", report, signal).finally(refreshCatalog);
    return { imported: outcome.tables };
  });
}
