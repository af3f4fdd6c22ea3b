/** A name that every file system takes. */
export function fileName(title: string, extension: string): string {
  const stem = title.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "");
  return `${stem || "untitled"}.${extension}`;
}
