import { DropdownMenu } from "radix-ui";
import { useState, type ReactNode } from "react";
import { createPortal } from "react-dom";
import type { Pick } from "../../charts/pick";
import { restoreFocus } from "../../design/Dialog";
import { MenuItems } from "../../design/Menu";
import type { Source } from "./drilled";
import { useDrills } from "./useDrills";

type DrillMenuProps = Source & { pick: Pick; onClose: () => void };

/** What can be asked next of a chart's mark. */
export function DrillMenu({ query, parameters, tab, pick, onClose }: DrillMenuProps): ReactNode {
  const [opener] = useState(document.activeElement);
  const { isReady, drillsAt, picker } = useDrills({ query, parameters, tab }, onClose);
  if (picker || !isReady) return picker;
  const drills = drillsAt(pick);
  return (
    <DropdownMenu.Root open modal={false} onOpenChange={onClose}>
      {createPortal(
        <DropdownMenu.Trigger
          className="point"
          aria-label="Drill"
          tabIndex={-1}
          style={{ left: pick.x, top: pick.y }}
        />,
        document.body,
      )}
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          className="popover"
          align="start"
          collisionPadding={8}
          onCloseAutoFocus={(event) => {
            event.preventDefault();
            restoreFocus(opener);
          }}
        >
          <MenuItems sections={[drills]} />
          {!drills.some(({ run }) => run) && (
            <DropdownMenu.Item className="picker-note" disabled>
              There is nothing to drill into here.
            </DropdownMenu.Item>
          )}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
