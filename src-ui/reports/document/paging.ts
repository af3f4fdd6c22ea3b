// On paper, cards go in lines that a page never cuts. What may be longer than a page has a line of its own, and flows.
import type { ShownCard } from "../../backend/generated";
import { isSheet } from "../../charts/plots/plot";
import { paperWidths } from "../../charts/sheets/pieces";
import { sheetOf } from "../../charts/sheets/sheet";
import { GRID, inReadingOrder } from "../layout";

/** Pixels between the margins of A4, which is narrower than Letter. */
export const PAPER_WIDTH = 700;

const MOST_UNBROKEN_ROWS = 20;
const MOST_UNBROKEN_LETTERS_PER_COLUMN = 120;

export type Line = { flows: boolean; cards: ShownCard[] };

function needs({ content, place }: ShownCard): "its place" | "a whole line" | "to flow" {
  if (content.kind === "markdown") {
    const isLong = content.text.length > MOST_UNBROKEN_LETTERS_PER_COLUMN * place.width;
    return isLong || content.text.split("\n").length > MOST_UNBROKEN_ROWS ? "to flow" : "its place";
  }
  if (content.kind === "failed" || !isSheet(content.result.figure.kind)) return "its place";
  const sheet = sheetOf(content.result.figure);
  const width = paperWidths(sheet).reduce((total, each) => total + each, 0);
  if (sheet.rows.length * Math.ceil(width / PAPER_WIDTH) > MOST_UNBROKEN_ROWS) return "to flow";
  return width > (PAPER_WIDTH * place.width) / GRID.columns - 3 * GRID.gap ? "a whole line" : "its place";
}

export function linesOf(cards: ShownCard[]): Line[] {
  const lines: Line[] = [];
  let room = 0;
  for (const card of inReadingOrder(cards)) {
    const need = needs(card);
    const width = need === "its place" ? card.place.width : GRID.columns;
    if (width > room) {
      lines.push({ flows: need === "to flow", cards: [] });
      room = GRID.columns;
    }
    lines.at(-1)?.cards.push(card);
    room -= width;
  }
  return lines;
}
