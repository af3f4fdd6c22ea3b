import { X } from "lucide-react";
import { Dialog as Primitive } from "radix-ui";
import { useRef, useState, type ReactNode } from "react";
import { IconButton } from "./Button";

type DialogProps = {
  title: string;
  description: string;
  large?: boolean;
  /** Escape first goes to the Close button, so that one press too many throws nothing away. */
  holdsWork?: boolean;
  onClose: () => void;
  children: ReactNode;
};

/** Unless what the dialog led to has taken the focus already. */
export function restoreFocus(opener: Element | null): void {
  if (document.activeElement === document.body && opener instanceof HTMLElement) opener.focus();
}

export function Dialog({ title, description, large, holdsWork, onClose, children }: DialogProps): ReactNode {
  const [opener] = useState(document.activeElement);
  const close = useRef<HTMLButtonElement>(null);

  function onEscape(event: KeyboardEvent): void {
    if (!holdsWork || document.activeElement === close.current) return;
    event.preventDefault();
    close.current?.focus();
  }

  return (
    <Primitive.Root open onOpenChange={onClose}>
      <Primitive.Portal>
        <Primitive.Overlay className="scrim" />
        <Primitive.Content
          className={large ? "dialog large" : "dialog"}
          // A stray click must not throw away a form.
          onInteractOutside={(event) => event.preventDefault()}
          onEscapeKeyDown={onEscape}
          onCloseAutoFocus={() => restoreFocus(opener)}
        >
          <div className="dialog-head">
            <Primitive.Title>{title}</Primitive.Title>
            <Primitive.Description className="muted">{description}</Primitive.Description>
          </div>
          {children}
          <IconButton ref={close} className="dialog-close" icon={X} label="Close" onClick={onClose} />
        </Primitive.Content>
      </Primitive.Portal>
    </Primitive.Root>
  );
}
