import { Popover } from "radix-ui";
import type { ReactNode } from "react";
import { withCode } from "../design/withCode";

/** A scheme's name and workings, for those who ask. */
export function How({ label, scheme }: { label: string; scheme: string }): ReactNode {
  return (
    <Popover.Root>
      <Popover.Trigger className="link" aria-label={label}>
        How?
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content className="popover padded" aria-label="Scheme" sideOffset={4} collisionPadding={12}>
          {withCode(scheme)}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
