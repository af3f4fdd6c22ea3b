// Folders in a browser, which has no paths to hand to the engine. Only the files directly inside one are taken.
import { isDataFile } from "./dataFiles";
import type { Chosen, ChosenFolder } from "./platform";

function folderOf(folder: string, files: File[]): ChosenFolder {
  return { folder, files: files.filter(({ name }) => isDataFile(name)).sort((a, b) => (a.name < b.name ? -1 : 1)) };
}

/** From a file input that asked for a directory. */
export function pickedFolder(files: File[]): ChosenFolder {
  const path = (file: File) => file.webkitRelativePath.split("/");
  const inside = files.filter((file) => path(file).length === 2);
  return folderOf(files.map(path)[0]?.[0] ?? "The folder", inside);
}

async function filesIn(directory: FileSystemDirectoryEntry): Promise<File[]> {
  const reader = directory.createReader();
  const files: File[] = [];
  for (;;) {
    // The browser gives a hundred at a time.
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (entries.length === 0) return files;
    for (const entry of entries.filter((entry): entry is FileSystemFileEntry => entry.isFile)) {
      files.push(await new Promise<File>((resolve, reject) => entry.file(resolve, reject)));
    }
  }
}

/** To be called during the drop itself, after which the items are gone. A folder that cannot be read has no files. */
export function droppedItems(transfer: DataTransfer): Promise<Chosen[]> {
  const chosen = [...transfer.items].map(async (item) => {
    const entry = item.webkitGetAsEntry();
    if (!entry?.isDirectory) return item.getAsFile();
    return folderOf(entry.name, await filesIn(entry as FileSystemDirectoryEntry).catch(() => []));
  });
  return Promise.all(chosen).then((all) => all.filter((one) => one !== null));
}
