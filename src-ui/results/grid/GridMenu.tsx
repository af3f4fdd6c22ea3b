import { ContextMenu } from "radix-ui";
import type { ReactElement, ReactNode } from "react";
import { keepMovedFocus } from "../../design/Popover";

export type GridCommand = { label: string; keys?: string; run: (() => void) | false | undefined };

/** Opens the menu as a right click there would. */
export function openMenuAt(element: Element | null | undefined): void {
  if (!element) return;
  const { left, bottom } = element.getBoundingClientRect();
  element.dispatchEvent(
    new MouseEvent("contextmenu", { bubbles: true, cancelable: true, clientX: left, clientY: bottom }),
  );
}

type MenuProps = { sections: () => GridCommand[][] };

/** Also where the grid's keys are learned. */
export function GridMenu({ sections, children }: MenuProps & { children: ReactElement }): ReactNode {
  return (
    <ContextMenu.Root modal={false}>
      <ContextMenu.Trigger asChild>{children}</ContextMenu.Trigger>
      <ContextMenu.Portal>
        <ContextMenu.Content className="popover" collisionPadding={8} onCloseAutoFocus={keepMovedFocus}>
          <Commands sections={sections} />
        </ContextMenu.Content>
      </ContextMenu.Portal>
    </ContextMenu.Root>
  );
}

function Commands({ sections }: MenuProps): ReactNode {
  return sections()
    .map((commands) => commands.filter(({ run }) => run))
    .filter((commands) => commands.length > 0)
    .map((commands, at) => (
      <ContextMenu.Group key={at} className="menu-section">
        {commands.map(({ label, keys, run }) => (
          <ContextMenu.Item key={label} className="menu-item" onSelect={run || undefined}>
            {label}
            {keys && <kbd className="push muted">{keys}</kbd>}
          </ContextMenu.Item>
        ))}
      </ContextMenu.Group>
    ));
}
