// Saved queries in the workspace, and the tabs that edit them.
import type { UseQueryResult } from "@tanstack/react-query";
import { call } from "../backend/call";
import type { SavedQuery, Tab } from "../backend/generated";
import { refresh, useReply } from "../backend/queries";
import { toast, toastWarning } from "../design/toasts";
import { closeTab, editTab, findTab, openTab, showTab } from "../desk/desk";
import { contentOf, tabOf } from "./content";

export const UNREADABLE = "It comes from a later version of Hadal. It is kept as it came, but cannot be opened here.";

export const useSavedQueries = (): UseQueryResult<SavedQuery[]> => useReply("savedQueries", {});

const tabEditing = (id: string) => findTab((tab) => tab.saved === id);

export function openSaved(saved: SavedQuery): void {
  const open = tabEditing(saved.id);
  if (open) showTab(open.id);
  else if (saved.query.kind === "unreadable") toastWarning(`${saved.name}: ${UNREADABLE}`);
  else openTab(tabOf(saved));
}

// Other queries and reports may be built on the one that changed.
const refreshUsers = () => refresh("savedQueries", "queryVersions", "outline", "reportState");

async function store(saved: SavedQuery): Promise<SavedQuery> {
  try {
    return await call("saveQuery", { saved });
  } finally {
    await refreshUsers();
  }
}

export type Place = Pick<SavedQuery, "name" | "folder">;

const NEW = { id: "", revision: 0, updatedAt: 0 };

export async function saveAsNew(tab: Tab, place: Place): Promise<SavedQuery> {
  const saved = await store({ ...NEW, ...place, ...contentOf(tab) });
  editTab(tab.id, { saved: saved.id, title: saved.name });
  return saved;
}

export function saveChanges(tab: Tab, saved: SavedQuery): Promise<SavedQuery> {
  return store({ ...saved, name: tab.title.trim() || saved.name, ...contentOf(tab) });
}

export async function relocate(saved: SavedQuery, place: Place): Promise<SavedQuery> {
  const moved = await store({ ...saved, ...place });
  const open = tabEditing(saved.id);
  if (open) editTab(open.id, { title: moved.name });
  return moved;
}

export const duplicate = (saved: SavedQuery, place: Place): Promise<SavedQuery> =>
  store({ ...saved, ...NEW, ...place });

export async function restore(saved: SavedQuery, { query, chart, parameters }: SavedQuery): Promise<void> {
  const restored = await store({ ...saved, query, chart, parameters });
  // Closing can be undone, so that changes which were never saved are not lost.
  const open = tabEditing(saved.id);
  if (open) closeTab(open.id);
  openSaved(restored);
}

export async function deleteSaved({ id, name }: SavedQuery): Promise<void> {
  await call("deleteQuery", { id });
  const open = tabEditing(id);
  if (open) editTab(open.id, { saved: null });
  await refreshUsers();
  toast(`Deleted ${name}.`);
}
