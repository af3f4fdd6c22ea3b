// Paper does not scroll.
import { lengthsOf, type Sheet } from "./sheet";

const LETTER = 6.7;
const PADDING = 14;
/** Longer text wraps. */
const MOST_LETTERS = 28;

/** The pixels that each column needs on paper. */
export function paperWidths(sheet: Sheet): number[] {
  return lengthsOf(sheet).map((length, at) => {
    const words = sheet.headings[at]!.title.split(" ").map((word) => word.length + 1);
    return Math.min(MOST_LETTERS, Math.max(length, ...words)) * LETTER + PADDING;
  });
}

/** Cuts a sheet that is too wide into several, each of which begins with the columns that name the row. */
export function sideBySide(sheet: Sheet, width: number): Sheet[] {
  const widths = paperWidths(sheet);
  const keys = [...widths.keys()].slice(0, sheet.keys);
  const groups = [[...keys]];
  for (let at = keys.length; at < widths.length; at++) {
    const last = groups.at(-1)!;
    const needed = [...last, at].reduce((total, column) => total + widths[column]!, 0);
    if (needed > width && last.length > keys.length) groups.push([...keys, at]);
    else last.push(at);
  }
  return groups.map((columns) => {
    const cut = <T>(row: T[]) => columns.map((at) => row[at] as T);
    return {
      ...sheet,
      headings: cut(sheet.headings),
      rows: sheet.rows.map(cut),
      totals: sheet.totals && cut(sheet.totals),
    };
  });
}

/** Cuts a long sheet into several, of which the last has the totals. */
export function oneAfterAnother(sheet: Sheet, rows: number): Sheet[] {
  const count = Math.max(1, Math.ceil(sheet.rows.length / rows));
  return Array.from({ length: count }, (_, at) => ({
    ...sheet,
    rows: sheet.rows.slice(at * rows, (at + 1) * rows),
    totals: at === count - 1 ? sheet.totals : null,
  }));
}
