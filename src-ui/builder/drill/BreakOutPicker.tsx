import { Popover } from "radix-ui";
import type { ReactNode } from "react";
import { createPortal } from "react-dom";
import type { StepColumn } from "../../backend/generated";
import { restoreFocus } from "../../design/Dialog";
import { SearchList } from "../../design/SearchList";
import { columnChoices } from "../controls/ColumnPicker";

type PickerProps = {
  at: { x: number; y: number };
  columns: StepColumn[];
  onChoose: (column: StepColumn) => void;
  onClose: () => void;
};

export function BreakOutPicker({ at, columns, onChoose, onClose }: PickerProps): ReactNode {
  const choices = columnChoices(columns, (column) => {
    onChoose(column);
    onClose();
  });
  return (
    <Popover.Root open onOpenChange={onClose}>
      {createPortal(<Popover.Anchor className="point" style={{ left: at.x, top: at.y }} />, document.body)}
      <Popover.Portal>
        <Popover.Content
          className="popover picker"
          aria-label="Break out by"
          align="start"
          collisionPadding={8}
          onCloseAutoFocus={() => restoreFocus(document.querySelector("[role=grid]"))}
        >
          <SearchList label="Break out by" choices={choices} />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
