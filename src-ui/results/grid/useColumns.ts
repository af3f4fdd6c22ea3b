import { useVirtualizer, type VirtualItem } from "@tanstack/react-virtual";
import { useLayoutEffect, useMemo, useState, type RefObject } from "react";
import type { ResultColumn } from "../../backend/generated";
import type { Page } from "../values/page";
import { fittedWidth, NARROWEST } from "./widths";

export type ColumnWindow = {
  inView: VirtualItem[];
  totalWidth: number;
  /** Null fits the column to the rows in view. */
  resize: (column: number, width: number | null) => void;
  reveal: (column: number) => void;
};

/** Which columns are in view, and how wide. They are fitted to the first page that is seen, and then hold still. */
export function useColumns(
  scroller: RefObject<HTMLElement | null>,
  resultColumns: ResultColumn[],
  page: Page | undefined,
  gutter: number,
): ColumnWindow {
  const [columns] = useState(resultColumns);
  const [sample, setSample] = useState(page);
  if (page && !sample) setSample(page);
  const [chosen, setChosen] = useState<Record<number, number>>({});
  const fitted = useMemo(() => columns.map(({ name }, at) => fittedWidth(name, at, sample)), [columns, sample]);

  const virtualizer = useVirtualizer({
    horizontal: true,
    count: columns.length,
    getScrollElement: () => scroller.current,
    estimateSize: (column) => chosen[column] ?? fitted[column] ?? NARROWEST,
    paddingStart: gutter,
    scrollPaddingStart: gutter,
    overscan: 4,
  });
  useLayoutEffect(() => virtualizer.measure(), [virtualizer, fitted, chosen]);

  return {
    inView: virtualizer.getVirtualItems(),
    totalWidth: virtualizer.getTotalSize(),
    resize(column, width) {
      const wanted = width ?? fittedWidth(columns[column]?.name ?? "", column, page);
      setChosen((before) => ({ ...before, [column]: Math.max(NARROWEST, wanted) }));
    },
    reveal: (column) => virtualizer.scrollToIndex(column),
  };
}
