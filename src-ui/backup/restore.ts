import { call } from "../backend/call";
import type { Commands, Progress, Summary } from "../backend/generated";
import type { ChosenFile } from "../backend/platform";
import { closeSource, openSource } from "../backend/sources";

export const BACKUP_EXTENSION = "hadal-backup";

type Secrets = Omit<Commands["restore"]["args"], "source">;

export async function restoreFrom(
  file: ChosenFile,
  secrets: Secrets,
  report: (progress: Progress) => void,
): Promise<Summary> {
  const source = await openSource(file, report, new AbortController().signal);
  try {
    report({ step: "Reading the backup", done: 0, total: 0 });
    return await call("restore", { source, ...secrets });
  } finally {
    closeSource(source);
  }
}
