import { call, platform } from "../backend/call";
import { fileName } from "../backend/fileName";
import type { Colleague } from "../backend/generated";
import { refreshCatalog } from "../backend/queries";
import { toast } from "../design/toasts";

export const SHARE_EXTENSION = "hadal-share";

export async function saveShareFile(table: string, { identity, name }: Colleague): Promise<void> {
  const write = (path: string | null) => call("shareTable", { table, identity, name, path });
  const saved = await platform.save(fileName(table, SHARE_EXTENSION), write).finally(refreshCatalog);
  if (saved) toast(`Send the file to ${name}. Nobody else can open it.`);
}
