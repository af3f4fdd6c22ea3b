import type { Page } from "../values/page";
import { markOf } from "../values/partial";

/** Cells are in a fixed-width font, so widths need no measuring. */
const CHARACTER = 7.25;
const PADDING = 22;
const HEADER_ICONS = 38;
const WIDEST_FIT = 460;

export const NARROWEST = 48;

export const gutterWidth = (lastLabel: string): number => Math.ceil(Math.max(3, lastLabel.length) * CHARACTER + 16);

/** Wide enough for a column's name and for its values in one page. */
export function fittedWidth(name: string, column: number, page: Page | undefined): number {
  let longest = 4;
  for (let row = 0; page && row < page.rows; row++)
    longest = Math.max(longest, (page.cell(row, column)?.length ?? 0) + markOf(page, row, column).length);
  // Later rows often hold larger numbers.
  if (page?.kinds[column] === "number") longest = Math.max(longest + 3, 9);
  const content = Math.max(longest * CHARACTER, name.length * CHARACTER + HEADER_ICONS);
  return Math.ceil(Math.min(WIDEST_FIT, content + PADDING));
}
