import type { ChosenFile } from "./platform";

/** A name that every file system takes. */
export function fileName(title: string, extension: string): string {
  const stem = title.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "");
  return `${stem || "untitled"}.${extension}`;
}

export const nameOf = (file: ChosenFile): string =>
  "path" in file ? (file.path.split(/[\\/]/).findLast(Boolean) ?? file.path) : file.name;
