import { X } from "lucide-react";
import { Dialog as Primitive } from "radix-ui";
import { useState, type ReactNode } from "react";
import { IconButton } from "./Button";

type DialogProps = { title: string; description: string; large?: boolean; onClose: () => void; children: ReactNode };

/** Unless what the dialog led to has taken the focus already. */
export function restoreFocus(opener: Element | null): void {
  if (document.activeElement === document.body && opener instanceof HTMLElement) opener.focus();
}

export function Dialog({ title, description, large, onClose, children }: DialogProps): ReactNode {
  const [opener] = useState(document.activeElement);
  return (
    <Primitive.Root open onOpenChange={onClose}>
      <Primitive.Portal>
        <Primitive.Overlay className="scrim" />
        <Primitive.Content
          className={large ? "dialog large" : "dialog"}
          // A stray click must not throw away a form.
          onInteractOutside={(event) => event.preventDefault()}
          onCloseAutoFocus={() => restoreFocus(opener)}
        >
          <div className="dialog-head">
            <Primitive.Title>{title}</Primitive.Title>
            <Primitive.Description className="muted">{description}</Primitive.Description>
          </div>
          {children}
          <IconButton className="dialog-close" icon={X} label="Close" onClick={onClose} />
        </Primitive.Content>
      </Primitive.Portal>
    </Primitive.Root>
  );
}
