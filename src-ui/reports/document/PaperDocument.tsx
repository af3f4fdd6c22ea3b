import "./paper.css";
import { memo, type ReactNode } from "react";
import type { ReportDocument } from "../../backend/generated";
import { GRID } from "../layout";
import { linesOf, PAPER_WIDTH } from "./paging";
import { DocumentCard, DocumentHead, Receipts } from "./parts";

const CARD_PADDING = 26;
const PIXELS_PER_ROW = 27;
const PLOT_HEIGHT = { least: 170, most: 480 };

/** As a child of the body, it is hidden on the screen and is all that is printed. */
export const PaperDocument = memo(function PaperDocument({ shown }: { shown: ReportDocument }): ReactNode {
  return (
    <div className="paper">
      <DocumentHead shown={shown} />
      {linesOf(shown.cards).map(({ flows, cards }, at) => {
        const columns = cards.reduce((total, { place }) => total + place.width, 0);
        const rows = Math.max(...cards.map(({ place }) => place.height));
        const room = PAPER_WIDTH - (cards.length - 1) * GRID.gap;
        const height = Math.max(PLOT_HEIGHT.least, Math.min(PLOT_HEIGHT.most, rows * PIXELS_PER_ROW));
        return (
          <div key={at} className={flows ? "paper-flow" : "paper-line"}>
            {cards.map((card, at) => (
              <DocumentCard
                key={at}
                card={card}
                timeZone={shown.timeZone}
                style={{ flex: card.place.width }}
                paper={{ width: Math.floor((room * card.place.width) / columns) - CARD_PADDING, height }}
              />
            ))}
          </div>
        );
      })}
      <Receipts shown={shown} areOpen />
    </div>
  );
});
