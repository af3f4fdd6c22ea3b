import "react-grid-layout/css/styles.css";
import { useMemo, type ReactNode } from "react";
import { GridLayout, useContainerWidth, type Layout } from "react-grid-layout";
import type { Card, Report } from "../../backend/generated";
import { editReport } from "../drafts";
import { GRID, settle } from "../layout";

const LEAST_WIDTH = 640;
const SHAPE = {
  cols: GRID.columns,
  rowHeight: GRID.rowHeight,
  margin: [GRID.gap, GRID.gap],
  containerPadding: [16, 16],
} as const;
const DRAG = { handle: ".card-head", cancel: "input, button:not(.card-grip)" };
const LIMITS = { minW: GRID.leastWidth, minH: GRID.leastHeight, maxH: GRID.mostHeight };

export function CardGrid({ report, children }: { report: Report; children: (card: Card) => ReactNode }): ReactNode {
  const { width, containerRef, mounted } = useContainerWidth({ measureBeforeMount: true });
  const cards = useMemo(() => settle(report.cards), [report.cards]);
  const layout = useMemo(
    () => cards.map(({ id, place: { x, y, width, height } }) => ({ i: id, x, y, w: width, h: height, ...LIMITS })),
    [cards],
  );
  const keep = (dropped: Layout) => {
    const placed = (card: Card) => {
      const item = dropped.find(({ i }) => i === card.id);
      return item ? { ...card, place: { x: item.x, y: item.y, width: item.w, height: item.h } } : card;
    };
    editReport(report.id, (all) => ({ ...all, cards: settle(all.cards.map(placed)) }));
  };
  return (
    <div className="card-grid">
      <div ref={containerRef} style={{ minWidth: LEAST_WIDTH }}>
        {mounted && (
          <GridLayout
            width={width}
            layout={layout}
            gridConfig={SHAPE}
            dragConfig={DRAG}
            onDragStop={keep}
            onResizeStop={keep}
          >
            {cards.map((card) => (
              <div key={card.id}>{children(card)}</div>
            ))}
          </GridLayout>
        )}
      </div>
    </div>
  );
}
