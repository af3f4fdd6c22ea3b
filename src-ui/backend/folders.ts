// Folders in a browser, which has no paths to hand to the engine. It takes the files that the engine would.
import { isDataFile, isHidden } from "./dataFiles";
import type { Chosen, ChosenFolder } from "./platform";

function folderOf(folder: string, files: File[]): ChosenFolder {
  return { folder, files: files.filter(({ name }) => isDataFile(name)).sort((a, b) => (a.name < b.name ? -1 : 1)) };
}

/** From a file input that asked for a directory. */
export function pickedFolder(files: File[]): ChosenFolder {
  const folder = files[0]?.webkitRelativePath.split("/")[0] ?? "The folder";
  return folderOf(
    folder,
    files.filter((file) => !file.webkitRelativePath.split("/").slice(1).some(isHidden)),
  );
}

async function filesIn(directory: FileSystemDirectoryEntry): Promise<File[]> {
  const reader = directory.createReader();
  const files: File[] = [];
  for (;;) {
    // The browser gives a hundred at a time.
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (entries.length === 0) return files;
    for (const entry of entries.filter(({ name }) => !isHidden(name))) {
      if (entry.isDirectory) files.push(...(await filesIn(entry as FileSystemDirectoryEntry)));
      else
        files.push(await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject)));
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
