// How each tab's query is padded. It is never saved, so a tab that is opened again spends nothing.
import { create } from "zustand";
import type { Padding } from "../backend/generated";
import { onTabClosed } from "../desk/desk";
import { FULL_PADDING } from "./plan";

const useChoices = create<Record<string, Padding | undefined>>(() => ({}));

export const usePadding = (tab: string): Padding => useChoices((choices) => choices[tab] ?? FULL_PADDING);

export function choosePadding(tab: string, change: Partial<Padding>): void {
  useChoices.setState((choices) => ({ [tab]: { ...(choices[tab] ?? FULL_PADDING), ...change } }));
}

onTabClosed((tab) => useChoices.setState({ [tab]: undefined }));
