import { call } from "../backend/call";
import { copyText } from "../design/clipboard";
import { toast, toastError } from "../design/toasts";

export function copyIdentity(): void {
  const identity = call("status", {}).then((status) => status.identity ?? "");
  copyText(identity).then(() => toast("Copied your identity."), toastError);
}
