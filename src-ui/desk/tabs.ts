// Changes to the open tabs. Each takes a desk and returns one.
import type { Desk, Tab } from "../backend/generated";

export const BLANK: Omit<Tab, "id" | "title"> = {
  sql: "",
  parameters: {},
  question: null,
  chart: null,
  saved: null,
  report: null,
};

/** Whether closing it would lose something that was written. */
export const holdsWork = (tab: Tab): boolean => tab.question !== null || tab.sql.trim() !== "";

export function untitled(desk: Desk): string {
  const titles = new Set(desk.tabs.map((tab) => tab.title));
  let number = 1;
  while (titles.has(`Query ${number}`)) number++;
  return `Query ${number}`;
}

export function withTab(desk: Desk, tab: Tab, at: number = desk.tabs.length): Desk {
  return { tabs: desk.tabs.toSpliced(at, 0, tab), active: tab.id };
}

export function withoutTab(desk: Desk, id: string): Desk {
  const at = desk.tabs.findIndex((tab) => tab.id === id);
  const tabs = desk.tabs.filter((tab) => tab.id !== id);
  return { tabs, active: desk.active === id ? ((tabs[at] ?? tabs.at(-1))?.id ?? null) : desk.active };
}

export function withEdit(desk: Desk, id: string, edit: Partial<Omit<Tab, "id">>): Desk {
  return { ...desk, tabs: desk.tabs.map((tab) => (tab.id === id ? { ...tab, ...edit } : tab)) };
}

/** Tabs that were never saved, laid over the stored ones. A tab that only one of them has is kept. */
export function withUnsaved(stored: Desk, unsaved: Desk): Desk {
  const others = stored.tabs.filter(({ id }) => !unsaved.tabs.some((tab) => tab.id === id));
  return { tabs: [...unsaved.tabs, ...others], active: unsaved.active ?? stored.active };
}
