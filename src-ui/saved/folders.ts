import type { SavedQuery } from "../backend/generated";

export type Folder = { name: string; path: string; folders: Folder[]; queries: SavedQuery[] };

const partsOf = (folder: string) =>
  folder
    .split("/")
    .map((part) => part.trim())
    .filter(Boolean);

export const tidyFolder = (folder: string): string => partsOf(folder).join("/");

export const pathOf = ({ folder, name }: SavedQuery): string => [...partsOf(folder), name].join(" / ");

const byName = (a: { name: string }, b: { name: string }) => a.name.localeCompare(b.name, undefined, { numeric: true });

/** A folder exists for as long as a query is in it. */
export function treeOf(queries: SavedQuery[]): Folder {
  const root: Folder = { name: "", path: "", folders: [], queries: [] };
  for (const query of queries.toSorted(byName)) {
    let folder = root;
    for (const name of partsOf(query.folder)) {
      let next = folder.folders.find((other) => other.name === name);
      if (!next) {
        next = { name, path: tidyFolder(`${folder.path}/${name}`), folders: [], queries: [] };
        folder.folders = [...folder.folders, next].sort(byName);
      }
      folder = next;
    }
    folder.queries.push(query);
  }
  return root;
}

export const pathsIn = ({ folders }: Folder): string[] =>
  folders.flatMap((folder) => [folder.path, ...pathsIn(folder)]);
