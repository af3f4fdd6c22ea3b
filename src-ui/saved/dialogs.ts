// The dialog that is open about a saved query. The sidebar and a tab's bar both lead here.
import { Copy, FolderInput, History, LayoutDashboard, Trash2 } from "lucide-react";
import { create } from "zustand";
import type { SavedQuery, Tab } from "../backend/generated";
import type { MenuItem } from "../design/Menu";

export type SavedDialog =
  | { kind: "save"; tab: Tab; onSaved: (saved: SavedQuery) => void }
  | { kind: "move" | "duplicate" | "versions" | "delete" | "addToReport"; saved: SavedQuery };

export const useSavedDialog = create<{ open: SavedDialog | null }>(() => ({ open: null }));

export const openSavedDialog = (open: SavedDialog): void => useSavedDialog.setState({ open });

export const closeSavedDialog = (): void => useSavedDialog.setState({ open: null });

export const ADD_TO_REPORT = { label: "Add to report", icon: LayoutDashboard };

export function menuOf(saved: SavedQuery): MenuItem[][] {
  return [
    [
      { label: "Rename or move", icon: FolderInput, run: () => openSavedDialog({ kind: "move", saved }) },
      { label: "Duplicate", icon: Copy, run: () => openSavedDialog({ kind: "duplicate", saved }) },
      { label: "Earlier versions", icon: History, run: () => openSavedDialog({ kind: "versions", saved }) },
    ],
    [{ label: "Delete", icon: Trash2, run: () => openSavedDialog({ kind: "delete", saved }) }],
  ];
}
