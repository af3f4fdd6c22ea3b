import { call } from "../../backend/call";
import type { FilePreview, Progress } from "../../backend/generated";
import { followJob } from "../../backend/jobs";
import type { Draft } from "../draft";
import { filesOf } from "../request";

/** By draft. */
export type Previews = { files: Map<number, FilePreview>; failures: Map<number, unknown> };

/** Files are read together, so that references between them are found. One that fails does not stop the others. */
export async function previewsOf(
  drafts: Draft[],
  report: (progress: Progress) => void,
  signal: AbortSignal,
): Promise<Previews> {
  const previews: Previews = { files: new Map(), failures: new Map() };

  async function read(some: Draft[]): Promise<boolean> {
    try {
      const job = await call("previewFiles", { files: some.map(filesOf) });
      const { files } = await followJob(job, "previews", report, signal);
      some.forEach(({ id }, at) => previews.files.set(id, files[at]!));
      return true;
    } catch (error) {
      signal.throwIfAborted();
      if (some.length === 1) previews.failures.set(some[0]!.id, error);
      return false;
    }
  }

  if (!(await read(drafts)) && drafts.length > 1) {
    for (const draft of drafts) await read([draft]);
    const sound = drafts.filter(({ id }) => previews.files.has(id));
    if (sound.length > 1) await read(sound);
  }
  return previews;
}
