export type Cell = { row: number; column: number };
/** A rectangle: `anchor` is where it began, and `focus` is the corner that moves. */
export type Selection = { anchor: Cell; focus: Cell };
/** Inclusive on all sides. */
export type Bounds = { top: number; bottom: number; left: number; right: number };
export type Extent = { rows: number; columns: number; rowsInView: number };

export function boundsOf({ anchor, focus }: Selection): Bounds {
  return {
    top: Math.min(anchor.row, focus.row),
    bottom: Math.max(anchor.row, focus.row),
    left: Math.min(anchor.column, focus.column),
    right: Math.max(anchor.column, focus.column),
  };
}

export function contains({ top, bottom, left, right }: Bounds, { row, column }: Cell): boolean {
  return row >= top && row <= bottom && column >= left && column <= right;
}

/** Where a key moves the focus, as in a spreadsheet, or null for other keys. `far` is Ctrl or ⌘. */
export function moved({ row, column }: Cell, key: string, far: boolean, extent: Extent): Cell | null {
  const step = far ? Infinity : 1;
  const moves: Record<string, [number, number]> = {
    ArrowUp: [-step, 0],
    ArrowDown: [step, 0],
    ArrowLeft: [0, -step],
    ArrowRight: [0, step],
    PageUp: [-extent.rowsInView, 0],
    PageDown: [extent.rowsInView, 0],
    Home: [far ? -Infinity : 0, -Infinity],
    End: [far ? Infinity : 0, Infinity],
  };
  const move = moves[key];
  if (!move) return null;
  const within = (at: number, size: number) => Math.max(0, Math.min(size - 1, at));
  return { row: within(row + move[0], extent.rows), column: within(column + move[1], extent.columns) };
}
