import { useMutation } from "@tanstack/react-query";
import { CopyPlus } from "lucide-react";
import type { ReactNode } from "react";
import type { SavedQuery, Tab } from "../backend/generated";
import { Button } from "../design/Button";
import { shortcut } from "../design/keys";
import { Menu } from "../design/Menu";
import { toast, toastError } from "../design/toasts";
import { useShortcut } from "../design/useShortcut";
import { saveChanges, useSavedQueries } from "./api";
import { hasChanges } from "./content";
import { ADD_TO_REPORT, menuOf, openSavedDialog } from "./dialogs";

const announce = ({ name }: SavedQuery) => toast(`Saved ${name}.`);

export function SaveControls({ tab, canSave }: { tab: Tab; canSave: boolean }): ReactNode {
  const saved = useSavedQueries().data?.find(({ id }) => id === tab.saved);
  const isChanged = saved !== undefined && hasChanges(tab, saved);
  const { mutate, isPending } = useMutation({
    mutationFn: (saved: SavedQuery) => saveChanges(tab, saved),
    onError: toastError,
  });

  function save(onSaved = announce): void {
    if (!canSave || isPending) return;
    if (!saved) openSavedDialog({ kind: "save", tab, onSaved });
    else if (isChanged) mutate(saved, { onSuccess: onSaved });
    else onSaved(saved);
  }
  useShortcut("s", () => save());

  const own = [
    { ...ADD_TO_REPORT, run: () => save((saved) => openSavedDialog({ kind: "addToReport", saved })) },
    {
      label: "Save as a new query",
      icon: CopyPlus,
      run: saved && (() => openSavedDialog({ kind: "save", tab, onSaved: announce })),
    },
  ];
  return (
    <>
      {isChanged && <span className="chip">Unsaved changes</span>}
      <Button title={`Save (${shortcut("S")})`} disabled={!canSave} onClick={() => save()}>
        {saved && !isChanged ? "Saved" : "Save"}
      </Button>
      <Menu label="More for this query" disabled={!canSave} sections={[own, ...(saved ? menuOf(saved) : [])]} />
    </>
  );
}
