import { Copy } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "./Button";
import { copyText } from "./clipboard";
import { toast, toastError } from "./toasts";

/** A value that is meant to be handed on, such as a key or an identity. */
export function Copyable({ what, text }: { what: string; text: string }): ReactNode {
  const copy = () => void copyText(Promise.resolve(text)).then(() => toast(`Copied the ${what}.`), toastError);
  return (
    <div className="copyable row" role="group" aria-label={what}>
      <code>{text}</code>
      <IconButton icon={Copy} label={`Copy the ${what}`} onClick={copy} />
    </div>
  );
}
