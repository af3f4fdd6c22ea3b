import { useState, type KeyboardEvent, type PointerEvent } from "react";
import { hasModifier } from "../../design/keys";
import { moved, type Cell, type Extent, type Selection } from "./selection";

type Selecting = {
  selection: Selection;
  selectAll: () => void;
  /** True if the key moved the selection. */
  onKey: (event: KeyboardEvent) => boolean;
  onPointerDown: (event: PointerEvent) => void;
  onPointerOver: (event: PointerEvent) => void;
};

const ORIGIN: Cell = { row: 0, column: 0 };

export function useSelection(extent: Extent, reveal: (cell: Cell) => void): Selecting {
  const [selection, setSelection] = useState<Selection>({ anchor: ORIGIN, focus: ORIGIN });
  const lastColumn = extent.columns - 1;

  /** What is under the pointer: a cell, or from the gutter a whole row. */
  function pointedAt({ target }: PointerEvent): Selection | null {
    const cell = (target as HTMLElement).closest<HTMLElement>("[role=gridcell], [role=rowheader]");
    if (!cell) return null;
    const row = Number(cell.parentElement?.dataset.row);
    if (cell.dataset.column === undefined) return { anchor: { row, column: lastColumn }, focus: { row, column: 0 } };
    const at = { row, column: Number(cell.dataset.column) };
    return { anchor: at, focus: at };
  }

  return {
    selection,
    selectAll: () => setSelection({ anchor: { row: Math.max(0, extent.rows - 1), column: lastColumn }, focus: ORIGIN }),
    onKey(event) {
      const focus = moved(selection.focus, event.key, hasModifier(event), extent);
      if (!focus) return false;
      setSelection({ anchor: event.shiftKey ? selection.anchor : focus, focus });
      reveal(focus);
      return true;
    },
    onPointerDown(event) {
      const pointed = pointedAt(event);
      // The context menu acts on the selection that it was opened over.
      const keeps = event.button !== 0 && (event.target as HTMLElement).closest("[aria-selected=true]");
      if (pointed && !keeps) setSelection(event.shiftKey ? { ...selection, focus: pointed.focus } : pointed);
    },
    onPointerOver(event) {
      // A drag that began elsewhere, as on a splitter, has left the focus outside the grid.
      const isDragging = event.buttons === 1 && document.activeElement === event.currentTarget;
      const pointed = isDragging ? pointedAt(event) : null;
      if (!pointed) return;
      setSelection({ ...selection, focus: pointed.focus });
      reveal(pointed.focus);
    },
  };
}
