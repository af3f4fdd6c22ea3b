import type { CSSProperties, ReactNode } from "react";
import type { ReportDocument } from "../../backend/generated";
import { GRID, settle } from "../layout";
import { DocumentCard, DocumentHead, Receipts } from "./parts";

/** An export, on a screen: in its preview, and in its own file. */
export function DocumentView({ shown }: { shown: ReportDocument }): ReactNode {
  return (
    <div className="document">
      <DocumentHead shown={shown} />
      <div className="document-grid" style={{ gap: GRID.gap, gridAutoRows: `minmax(${GRID.rowHeight}px, auto)` }}>
        {settle(shown.cards).map((card, at) => {
          const { x, y, width, height } = card.place;
          const place = { "--x": x + 1, "--y": y + 1, "--width": width, "--height": height } as CSSProperties;
          return <DocumentCard key={at} card={card} timeZone={shown.timeZone} style={place} />;
        })}
      </div>
      <Receipts shown={shown} />
    </div>
  );
}
