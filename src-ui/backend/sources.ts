import { call, release } from "./call";
import type { Progress, Source } from "./generated";
import type { ChosenFile } from "./platform";

const CHUNK = 4 * 1024 * 1024;

/** Makes a file readable by the engine: by its path where there is one, and otherwise by uploading it. */
export async function openSource(
  file: ChosenFile,
  report: (progress: Progress) => void,
  signal: AbortSignal,
): Promise<Source> {
  if (!(file instanceof File)) return { kind: "path", path: file.path };
  const id = await call("beginUpload", { fileName: file.name });
  try {
    for (let done = 0; done < file.size; done += CHUNK) {
      signal.throwIfAborted();
      report({ step: `Opening ${file.name}`, done, total: file.size });
      await call("appendUpload", { id }, new Uint8Array(await file.slice(done, done + CHUNK).arrayBuffer()));
    }
  } catch (error) {
    release("discardUpload", { id });
    throw error;
  }
  return { kind: "upload", id };
}

export function closeSource(source: Source): void {
  if (source.kind === "upload") release("discardUpload", { id: source.id });
}
