// What is open in the centre. Tabs are sealed in the workspace, and never touch the browser's storage.
import { create } from "zustand";
import { call } from "../backend/call";
import type { Desk, Tab } from "../backend/generated";
import { toast } from "../design/toasts";
import { Autosave, type SaveState } from "./Autosave";
import { BLANK, holdsWork, untitled, withEdit, withoutTab, withTab, withUnsaved } from "./tabs";

/** Something that is looked at, not edited. It shows as one passing tab, in front of the others. */
export type Page =
  { kind: "table" | "site" | "collaboration"; name: string } | { kind: "history" | "log" | "settings" };

type DeskState = { desk: Desk; page: Page | null; saving: SaveState };

export const useDesk = create<DeskState>(() => ({
  desk: { tabs: [], active: null },
  page: null,
  saving: { kind: "saved" },
}));

const autosave = new Autosave<Desk>(
  (desk) => call("saveDesk", { desk }),
  (saving) => useDesk.setState({ saving }),
);

function change(edit: (desk: Desk) => Desk): void {
  const desk = edit(useDesk.getState().desk);
  useDesk.setState({ desk });
  autosave.change(desk);
}

/** What a lock overtook before it was saved. It stays off the screen, and is saved at the next unlock. */
let overtaken: Desk | null = null;

export async function loadDesk(): Promise<true> {
  const { tabs, active } = await call("desk", {});
  useDesk.setState({ desk: { tabs, active: (tabs.find((tab) => tab.id === active) ?? tabs[0])?.id ?? null } });
  if (overtaken) change((stored) => withUnsaved(stored, overtaken ?? stored));
  overtaken = null;
  return true;
}

export const flushDesk = (): Promise<void> => autosave.flush();

export function forgetDesk(): void {
  const { desk, saving } = useDesk.getState();
  if (saving.kind !== "saved") overtaken = desk;
  autosave.discard();
  useDesk.setState(useDesk.getInitialState());
}

export function showPage(page: Page | null): void {
  useDesk.setState({ page });
}

export function showTab(id: string): void {
  showPage(null);
  change((desk) => ({ ...desk, active: id }));
}

const newId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

/** Returns the new tab's id. */
export function openTab(content: Partial<Omit<Tab, "id">> = {}): string {
  showPage(null);
  const id = newId();
  change((desk) => withTab(desk, { ...BLANK, id, title: untitled(desk), ...content }));
  return id;
}

export const findTab = (matches: (tab: Tab) => boolean): Tab | undefined => useDesk.getState().desk.tabs.find(matches);

/** A report has one tab at most. */
export function openReport(id: string, title: string): void {
  const open = findTab((tab) => tab.report === id);
  if (open) showTab(open.id);
  else openTab({ title, report: id });
}

export function editTab(id: string, edit: Partial<Omit<Tab, "id">>): void {
  change((desk) => withEdit(desk, id, edit));
}

/** For text from elsewhere than the tab's own editor, which keeps its document by the tab's id. */
export function reopenTab(id: string, content: Omit<Tab, "id">): void {
  const fresh = newId();
  change(({ tabs, active }) => ({
    tabs: tabs.map((tab) => (tab.id === id ? { ...content, id: fresh } : tab)),
    active: active === id ? fresh : active,
  }));
}

export function closeTab(id: string): void {
  const { tabs } = useDesk.getState().desk;
  const at = tabs.findIndex((tab) => tab.id === id);
  const tab = tabs[at];
  change((desk) => withoutTab(desk, id));
  if (tab && holdsWork(tab)) toast(`Closed ${tab.title}.`, () => change((desk) => withTab(desk, tab, at)));
}

/** Calls `forget` with the id of each tab that closes, which at a lock is all of them. */
export function onTabClosed(forget: (id: string) => void): void {
  useDesk.subscribe(({ desk }, before) => {
    for (const { id } of before.desk.tabs) if (!desk.tabs.some((tab) => tab.id === id)) forget(id);
  });
}

addEventListener("blur", () => void flushDesk());
addEventListener("beforeunload", (event) => {
  if (useDesk.getState().saving.kind === "saved" && !overtaken) return;
  void flushDesk();
  event.preventDefault();
});
