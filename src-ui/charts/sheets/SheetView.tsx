import { useVirtualizer } from "@tanstack/react-virtual";
import { useMemo, useRef, type ReactNode } from "react";
import type { Figure } from "../../backend/generated";
import type { Pick } from "../pick";
import { oneAfterAnother, sideBySide } from "./pieces";
import { lengthsOf, sheetOf } from "./sheet";
import { SheetTable } from "./SheetTable";

/** As in charts.css. */
const ROW_HEIGHT = 28;
/** Up to here all cells are drawn, so that the browser can search them. */
const MOST_CELLS_AT_ONCE = 2_000;

type SheetViewProps = { figure: Figure; label: string; onPick?: (pick: Pick) => void };

export function SheetView({ figure, label, onPick }: SheetViewProps): ReactNode {
  const sheet = useMemo(() => sheetOf(figure), [figure]);
  const lengths = useMemo(() => lengthsOf(sheet), [sheet]);
  const scroller = useRef<HTMLDivElement>(null);
  const count = sheet.rows.length;
  const isLong = count * sheet.headings.length > MOST_CELLS_AT_ONCE;
  const visible = useVirtualizer({
    enabled: isLong,
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 15,
  }).getVirtualItems();
  const [from, to] = [visible[0]?.index ?? 0, (visible.at(-1)?.index ?? 0) + 1];
  const window = { from, to, above: from * ROW_HEIGHT, below: (count - to) * ROW_HEIGHT, lengths };
  return (
    <div ref={scroller} className="figure-scroller" tabIndex={0} role="group" aria-label={`Rows of ${label}`}>
      <SheetTable sheet={sheet} label={label} window={isLong ? window : undefined} onPick={onPick} />
    </div>
  );
}

/** WebKit does not repeat a table's headings on each page, so there each page gets a table of its own. */
const repeatsHeadings = !navigator.vendor.startsWith("Apple");
const ROWS_ON_A_PAGE = 36;

export function PaperSheet({ figure, label, width }: { figure: Figure; label: string; width: number }): ReactNode {
  const pieces = sideBySide(sheetOf(figure), width).flatMap((sheet) =>
    repeatsHeadings ? [sheet] : oneAfterAnother(sheet, ROWS_ON_A_PAGE),
  );
  return pieces.map((sheet, at) => (
    <div key={at} className={repeatsHeadings ? "paper-sheet" : "paper-sheet whole"}>
      <SheetTable sheet={sheet} label={label} />
    </div>
  ));
}
