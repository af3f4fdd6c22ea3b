// Undo and redo for each builder tab. They last while the tab is open.
import { create } from "zustand";
import type { Question } from "../../backend/generated";
import { editTab, findTab, onTabClosed } from "../../desk/desk";
import { isTyping } from "../../design/useShortcut";

type History = {
  past: Question[];
  future: Question[];
  /** The field that made the last edit. What is typed in one field is undone together. */
  field: Element | null;
};

const MOST_KEPT = 200;
const EMPTY: History = { past: [], future: [], field: null };

const useHistories = create<Record<string, History | undefined>>(() => ({}));

export const useHistory = (tab: string): History => useHistories((histories) => histories[tab] ?? EMPTY);

function travel(tab: string, move: (history: History, now: Question) => [History, Question | undefined]): void {
  const now = findTab(({ id }) => id === tab)?.question;
  if (!now) return;
  const [history, question] = move(useHistories.getState()[tab] ?? EMPTY, now);
  if (!question) return;
  useHistories.setState({ [tab]: history });
  editTab(tab, { question });
}

export function editQuestion(tab: string, question: Question): void {
  const field = isTyping() ? document.activeElement : null;
  travel(tab, ({ past, field: lastField }, now) => [
    { past: field && field === lastField ? past : [...past, now].slice(-MOST_KEPT), future: [], field },
    question,
  ]);
}

export function undo(tab: string): void {
  travel(tab, ({ past, future }, now) => [
    { past: past.slice(0, -1), future: [now, ...future], field: null },
    past.at(-1),
  ]);
}

export function redo(tab: string): void {
  travel(tab, ({ past, future }, now) => [{ past: [...past, now], future: future.slice(1), field: null }, future[0]]);
}

onTabClosed((tab) => useHistories.setState({ [tab]: undefined }));
