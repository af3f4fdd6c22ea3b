import "./pickers.css";
import { Popover as Primitive } from "radix-ui";
import { useState, type ReactElement, type ReactNode } from "react";

type PopoverProps = {
  label: string;
  trigger: ReactElement;
  startsOpen?: boolean;
  /** Drawn only while it is open. */
  children: (close: () => void) => ReactNode;
};

/** A choice often leads to a new control, which has the focus by now and must keep it. */
export function keepMovedFocus(event: Event): void {
  if (document.activeElement !== document.body) event.preventDefault();
}

export function Popover({ label, trigger, startsOpen = false, children }: PopoverProps): ReactNode {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <Primitive.Root open={isOpen} onOpenChange={setOpen}>
      <Primitive.Trigger asChild>{trigger}</Primitive.Trigger>
      {isOpen && (
        <Primitive.Portal>
          <Primitive.Content
            className="popover picker"
            aria-label={label}
            align="start"
            sideOffset={4}
            collisionPadding={8}
            // A dialog's scroll lock would swallow it.
            onWheel={(event) => event.stopPropagation()}
            onCloseAutoFocus={keepMovedFocus}
          >
            {children(() => setOpen(false))}
          </Primitive.Content>
        </Primitive.Portal>
      )}
    </Primitive.Root>
  );
}
