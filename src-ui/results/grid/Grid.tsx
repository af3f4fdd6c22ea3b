import "./grid.css";
import {
  useId,
  useMemo,
  useRef,
  useState,
  type CSSProperties,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
} from "react";
import type { StepColumn } from "../../backend/generated";
import { copyText } from "../../design/clipboard";
import { hasModifier, shortcut } from "../../design/keys";
import { count, plural } from "../../design/quantities";
import { Failed } from "../../design/states";
import { toast, toastError } from "../../design/toasts";
import type { Run, Sort } from "../runs";
import { hasMarks, PARTIAL_NOTE, shownColumns } from "../values/partial";
import { CellViewer, type ViewedCell } from "./CellViewer";
import { cellsAsText } from "./copy";
import { GridMenu, openMenuAt, type GridCommand } from "./GridMenu";
import { GridRow } from "./GridRow";
import { HeaderCell } from "./HeaderCell";
import { PAGE_ROWS } from "./Pages";
import { boundsOf } from "./selection";
import { ROW_HEIGHT } from "./track";
import { useColumns } from "./useColumns";
import { usePages } from "./usePages";
import { HEADER_HEIGHT, useRowWindow } from "./useRowWindow";
import { useSelection } from "./useSelection";
import { gutterWidth } from "./widths";

type GridProps = {
  run: Run;
  outlined: StepColumn[] | undefined;
  sort: Sort | null;
  onSort: ((column: number) => void) | undefined;
  /** Where a cell or a heading can lead. A heading has no cells. */
  drills: (at: { column: string; cells: Record<string, string | null>; x: number; y: number }) => GridCommand[];
};

/** `run` may grow, or give way to the same rows in another order. Other columns need another key. */
export function Grid({ run, outlined, sort, onSort, drills }: GridProps): ReactNode {
  const { rows, columns: all } = run.status;
  const shown = useMemo(() => shownColumns(all.length, outlined), [all.length, outlined]);
  const columns = shown.map(({ at }) => all[at]!);
  const sortBy = (column: number) => onSort && (() => onSort(shown[column]!.at));
  const scroller = useRef<HTMLDivElement>(null);
  const focusId = useId();
  const [viewed, setViewed] = useState<ViewedCell | null>(null);
  const [menuAt, setMenuAt] = useState<{ heading: number | null; x: number; y: number } | null>(null);

  const gutter = gutterWidth(count(rows));
  const down = useRowWindow(scroller, rows);
  const pages = usePages(run, shown, down.first, down.last);
  const topPage = pages.holding(down.first);
  const across = useColumns(scroller, columns, topPage, gutter);
  const extent = { rows, columns: columns.length, rowsInView: Math.floor(down.viewHeight / ROW_HEIGHT) };
  const { selection, ...selecting } = useSelection(extent, ({ row, column }) => {
    down.reveal(row);
    across.reveal(column);
  });
  const { focus } = selection;

  function copy(withNames: boolean): void {
    if (rows === 0) return;
    const bounds = boundsOf(selection);
    const cells = (bounds.bottom - bounds.top + 1) * (bounds.right - bounds.left + 1);
    const text = cellsAsText(pages.fetch, bounds, withNames ? columns.map(({ name }) => name) : null);
    copyText(text).then(() => toast(`Copied ${plural(cells, "cell")}.`), toastError);
  }

  function view(): void {
    // The dialog gives the focus back to where it was, which must not be an item of the closing menu.
    scroller.current?.focus();
    const text = pages.holding(focus.row)?.cell(focus.row % PAGE_ROWS, focus.column);
    if (text !== undefined) setViewed({ column: columns[focus.column]!, row: focus.row, text });
  }

  const headingInFocus = () => scroller.current?.querySelector(`[data-heading="${focus.column}"]`);

  function onContextMenu({ target, clientX: x, clientY: y }: MouseEvent): void {
    const heading = (target as HTMLElement).closest<HTMLElement>("[data-heading]")?.dataset.heading;
    setMenuAt({ heading: heading === undefined ? null : Number(heading), x, y });
  }

  function drillsInMenu(): GridCommand[] {
    if (!menuAt) return [];
    const { heading, x, y } = menuAt;
    if (heading !== null) return drills({ column: columns[heading]!.name, cells: {}, x, y });
    const page = pages.holding(focus.row);
    if (!page) return [];
    const cells = Object.fromEntries(columns.map(({ name }, at) => [name, page.cell(focus.row % PAGE_ROWS, at)]));
    return drills({ column: columns[focus.column]!.name, cells, x, y });
  }

  function onKeyDown(event: KeyboardEvent): void {
    const letter = hasModifier(event) ? event.key.toLowerCase() : null;
    if (letter === "c") copy(event.shiftKey);
    else if (letter === "a") selecting.selectAll();
    else if (event.key === "Enter") view();
    else if (event.key.toLowerCase() === "s" && !letter) sortBy(focus.column)?.();
    else if (event.key.toLowerCase() === "d" && !letter)
      openMenuAt(event.shiftKey ? headingInFocus() : document.getElementById(focusId));
    else if (!selecting.onKey(event)) return;
    event.preventDefault();
    // In WebKit, Monaco claims the clipboard at every key that reaches the body, which would cancel a copy.
    event.stopPropagation();
  }

  const heading = menuAt?.heading ?? null;
  const commands =
    heading !== null
      ? [{ label: "Sort by this column", run: sortBy(heading) }]
      : [
          { label: "Copy", keys: shortcut("C"), run: () => copy(false) },
          { label: "Copy with column names", keys: shortcut("⇧ C"), run: () => copy(true) },
          { label: "Select all", keys: shortcut("A"), run: selecting.selectAll },
          { label: "View the whole value", keys: "Enter", run: view },
          { label: "Sort by this column", keys: "S", run: sortBy(focus.column) },
        ];
  const focusIsDrawn =
    focus.row >= down.first && focus.row <= down.last && across.inView.some(({ index }) => index === focus.column);
  const height = HEADER_HEIGHT + down.viewHeight;
  const sizes = { "--gutter": `${gutter}px`, "--row": `${ROW_HEIGHT}px`, "--header": `${HEADER_HEIGHT}px` };

  return (
    <div className="grid-frame" style={sizes as CSSProperties}>
      <GridMenu sections={() => [drillsInMenu(), commands]}>
        <div
          ref={scroller}
          className="grid"
          role="grid"
          aria-label="Rows"
          aria-rowcount={rows + 1}
          aria-colcount={columns.length + 1}
          aria-activedescendant={focusIsDrawn ? focusId : undefined}
          aria-multiselectable
          aria-readonly
          tabIndex={0}
          aria-keyshortcuts="D Shift+D"
          onKeyDown={onKeyDown}
          onContextMenu={onContextMenu}
          onPointerDown={selecting.onPointerDown}
          onPointerOver={selecting.onPointerOver}
        >
          <div className="grid-track" style={{ width: across.totalWidth, height: height + down.maxScroll }}>
            <div className="grid-view" style={{ height }}>
              <div className="grid-header" role="row" aria-rowindex={1}>
                <div className="grid-gutter" role="columnheader" aria-colindex={1}>
                  #
                </div>
                {across.inView.map(({ index, start, size }) => (
                  <HeaderCell
                    key={index}
                    column={columns[index]!}
                    index={index}
                    kind={topPage?.kinds[index]}
                    place={{ left: start, width: size }}
                    order={sort?.column !== shown[index]!.at ? undefined : sort.descending ? "descending" : "ascending"}
                    onSort={sortBy(index)}
                    onResize={(width) => across.resize(index, width)}
                  />
                ))}
              </div>
              <div role="rowgroup" onDoubleClick={view}>
                {Array.from({ length: down.last - down.first + 1 }, (_, at) => down.first + at).map((row) => (
                  <GridRow
                    key={row}
                    row={row}
                    top={HEADER_HEIGHT + row * ROW_HEIGHT - down.offset}
                    page={pages.holding(row)}
                    columns={across.inView}
                    selection={selection}
                    focusId={focusId}
                  />
                ))}
              </div>
            </div>
          </div>
        </div>
      </GridMenu>
      {[topPage, pages.holding(down.last)].some(hasMarks) && <p className="grid-note small muted">{PARTIAL_NOTE}</p>}
      {rows === 0 && <p className="grid-cover empty muted">No rows match.</p>}
      {pages.error !== null && (
        <div className="grid-cover">
          <Failed title="Cannot fetch these rows" error={pages.error} retry={() => pages.retry()} />
        </div>
      )}
      {viewed && <CellViewer {...viewed} onClose={() => setViewed(null)} />}
    </div>
  );
}
