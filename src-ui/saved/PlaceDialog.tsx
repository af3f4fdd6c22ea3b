import { useId, useState, type ReactNode } from "react";
import { ActionDialog } from "../design/ActionDialog";
import { TextField } from "../design/Field";
import { useSavedQueries, type Place } from "./api";
import { pathsIn, tidyFolder, treeOf } from "./folders";

type PlaceProps = {
  title: string;
  label: string;
  place: Place;
  store: (place: Place) => Promise<unknown>;
  onClose: () => void;
};

/** Asks for a name and a folder. */
export function PlaceDialog({ place, store, ...dialog }: PlaceProps): ReactNode {
  const [name, setName] = useState(place.name);
  const [folder, setFolder] = useState(place.folder);
  const folders = pathsIn(treeOf(useSavedQueries().data ?? []));
  const listId = useId();
  return (
    <ActionDialog
      {...dialog}
      description="Saved queries are kept encrypted in the workspace."
      disabled={name.trim() === ""}
      action={() => store({ name: name.trim(), folder: tidyFolder(folder) })}
    >
      <TextField label="Name" value={name} onText={setName} />
      <TextField
        label="Folder"
        hint="Optional. A slash makes a folder within a folder, as in Finance/Monthly."
        list={listId}
        value={folder}
        onText={setFolder}
      />
      <datalist id={listId}>
        {folders.map((path) => (
          <option key={path} value={path} />
        ))}
      </datalist>
    </ActionDialog>
  );
}
