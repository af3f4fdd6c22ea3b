import { ContextMenu } from "radix-ui";
import type { ReactElement, ReactNode } from "react";

export type GridCommand = { label: string; keys: string; run: (() => void) | undefined };

/** Also where the grid's keys are learned. */
export function GridMenu({ commands, children }: { commands: GridCommand[]; children: ReactElement }): ReactNode {
  return (
    <ContextMenu.Root modal={false}>
      <ContextMenu.Trigger asChild>{children}</ContextMenu.Trigger>
      <ContextMenu.Portal>
        <ContextMenu.Content className="popover">
          {commands
            .filter(({ run }) => run)
            .map(({ label, keys, run }) => (
              <ContextMenu.Item key={label} className="menu-item" onSelect={run}>
                {label}
                <kbd className="push muted">{keys}</kbd>
              </ContextMenu.Item>
            ))}
        </ContextMenu.Content>
      </ContextMenu.Portal>
    </ContextMenu.Root>
  );
}
