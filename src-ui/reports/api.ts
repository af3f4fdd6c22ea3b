// The workspace's reports, and the tabs that show them.
import type { UseQueryResult } from "@tanstack/react-query";
import { call, platform } from "../backend/call";
import { fileName } from "../backend/fileName";
import type { Report, SavedQuery } from "../backend/generated";
import { refresh, useReply } from "../backend/queries";
import { toast } from "../design/toasts";
import { closeTab, findTab, openReport } from "../desk/desk";
import { discardDraft, flushReport, saveEdit, storeReport } from "./drafts";
import { freeName, queryCard, withCard } from "./edits";
import { missingParameters } from "./parameters/missing";
import { namedBy } from "./parameters/named";
import { stopReport } from "./runs";

export const useReports = (): UseQueryResult<Report[]> => useReply("reports", {});

const BLANK: Report = {
  id: "",
  revision: 0,
  updatedAt: 0,
  name: "",
  timeZone: null,
  smallGroups: null,
  parameters: [],
  cards: [],
};

export const createReport = (name: string): Promise<Report> => storeReport({ ...BLANK, name });

async function openNew(report: Report, wanted: string): Promise<void> {
  const name = freeName(wanted, await call("reports", {}));
  const stored = await storeReport({ ...report, id: "", revision: 0, name });
  openReport(stored.id, stored.name);
}

export const newReport = (): Promise<void> => openNew(BLANK, "Untitled report");

export const duplicateReport = (report: Report): Promise<void> => openNew(report, `${report.name} (copy)`);

export async function deleteReport({ id, name }: Report): Promise<void> {
  stopReport(id);
  await call("deleteReport", { id });
  discardDraft(id);
  const tab = findTab(({ report }) => report === id);
  if (tab) closeTab(tab.id);
  await refresh("reports");
  toast(`Deleted ${name}.`);
}

/** The report gains the parameters that the query names, without which the card could not run. */
export async function addQuery(id: string, saved: SavedQuery): Promise<Report> {
  const named = await namedBy(saved);
  return saveEdit(id, (report) => ({
    ...withCard(report, queryCard(saved)),
    parameters: [...report.parameters, ...missingParameters(report.parameters, named)],
  }));
}

export async function exportDefinition({ id, name }: Report): Promise<void> {
  await flushReport(id);
  const write = (path: string | null) => call("exportDefinition", { report: id, path });
  if (await platform.save(fileName(name, "report.toml"), write)) toast("Exported. The file is not encrypted.");
}

export async function importDefinition(file: File, replace: boolean): Promise<void> {
  const { id, name } = await call("importDefinition", { text: await file.text(), replace });
  discardDraft(id);
  await refresh("reports", "savedQueries", "reportState");
  openReport(id, name);
}
