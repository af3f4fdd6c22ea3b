// The workspace's collaborations, and what can be done to one.
import type { UseQueryResult } from "@tanstack/react-query";
import { call, platform } from "../backend/call";
import { fileName } from "../backend/fileName";
import type { CollaborationInfo, CollaborationTable, Drafted, Summary } from "../backend/generated";
import { refresh, refreshCatalog, useReply } from "../backend/queries";
import { toast } from "../design/toasts";
import { showPage } from "../desk/desk";
import { collaborationSubject, dismissTask, runTask, showSummary } from "../tasks/tasks";
import { AGREEMENT_EXTENSION } from "./files";
import { showCollaboration } from "./reading";

export const useCollaborations = (): UseQueryResult<CollaborationInfo[]> => useReply("collaborations", {});

/** Those that can be queried. A network's one table cannot. */
export const tablesOf = (collaborations: CollaborationInfo[] = []): CollaborationTable[] =>
  collaborations.flatMap(({ tables, network }) => (network ? [] : tables));

/** Opens an agreement that has just been drafted or read from a file. */
export async function showDrafted(drafting: Promise<Drafted>): Promise<void> {
  const { collaboration, agreement } = await drafting;
  await refreshCatalog();
  dismissTask(collaborationSubject(collaboration.name));
  showCollaboration(collaboration.name, "agreement", agreement);
}

/** Shows what a command did on the collaboration's page. */
export async function perform({ name }: CollaborationInfo, command: Promise<Summary>): Promise<void> {
  dismissTask(collaborationSubject(name));
  showSummary(collaborationSubject(name), await command.finally(refreshCatalog));
}

export function sign({ id, name }: CollaborationInfo, agreement: string): void {
  const job = call("startSigning", { collaboration: id, agreement });
  void runTask(collaborationSubject(name), `Signing the agreement of ${name}`, "changed", job);
}

export function publish({ id, name, network }: CollaborationInfo, table: CollaborationTable): void {
  const job = call("startPublishing", { collaboration: id, table: table.agreedName });
  void runTask(collaborationSubject(name), `Publishing to ${network ? name : table.name}`, "changed", job);
}

export async function exportAgreement({ id, name }: CollaborationInfo): Promise<void> {
  const write = (path: string | null) => call("exportAgreement", { collaboration: id, path });
  if (await platform.save(fileName(name, AGREEMENT_EXTENSION), write)) toast("Give the file to the members only.");
  await refresh("log");
}

export async function forget({ id, name }: CollaborationInfo): Promise<void> {
  await call("forgetCollaboration", { collaboration: id });
  showPage(null);
  dismissTask(collaborationSubject(name));
  await refreshCatalog();
}
