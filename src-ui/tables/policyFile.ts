import { call, platform } from "../backend/call";
import type { NamedPolicy } from "../backend/generated";
import { toastError } from "../design/toasts";

export function savePolicyFile(tables: NamedPolicy[]): void {
  platform.save("policy.toml", (path) => call("writePolicy", { tables, path })).catch(toastError);
}
