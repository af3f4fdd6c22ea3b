import type { ReactNode } from "react";
import { unique } from "../backend/names";
import { ActionDialog } from "../design/ActionDialog";
import { AddToReport } from "../reports/AddToReport";
import { deleteSaved, duplicate, openSaved, relocate, saveAsNew, useSavedQueries } from "./api";
import { closeSavedDialog, useSavedDialog } from "./dialogs";
import { PlaceDialog } from "./PlaceDialog";
import { Versions } from "./Versions";

export function SavedDialogs(): ReactNode {
  const open = useSavedDialog((state) => state.open);
  const all = useSavedQueries().data ?? [];
  if (!open) return null;
  // One dialog may have led to the next.
  const onClose = () => useSavedDialog.getState().open === open && closeSavedDialog();

  if (open.kind === "save") {
    const { tab, onSaved } = open;
    const place = { name: tab.title, folder: all.find(({ id }) => id === tab.saved)?.folder ?? "" };
    return (
      <PlaceDialog
        title="Save the query"
        label="Save"
        place={place}
        store={(place) => saveAsNew(tab, place).then(onSaved)}
        onClose={onClose}
      />
    );
  }

  // A refusal because it had changed elsewhere is followed by a newer revision.
  const saved = all.find(({ id }) => id === open.saved.id) ?? open.saved;
  switch (open.kind) {
    case "move":
      return (
        <PlaceDialog
          title="Rename or move"
          label="Save"
          place={saved}
          store={(place) => relocate(saved, place)}
          onClose={onClose}
        />
      );
    case "duplicate": {
      const taken = all.map(({ name }) => name);
      const place = { name: unique(`${saved.name} copy`, taken), folder: saved.folder };
      return (
        <PlaceDialog
          title="Duplicate the query"
          label="Duplicate"
          place={place}
          store={(place) => duplicate(saved, place).then(openSaved)}
          onClose={onClose}
        />
      );
    }
    case "versions":
      return <Versions saved={saved} onClose={onClose} />;
    case "addToReport":
      return <AddToReport saved={saved} onClose={onClose} />;
    case "delete":
      return (
        <ActionDialog
          title={`Delete ${saved.name}?`}
          description="Its earlier versions go with it. This cannot be undone."
          label="Delete query"
          tone="danger"
          action={() => deleteSaved(saved)}
          onClose={onClose}
        />
      );
  }
}
