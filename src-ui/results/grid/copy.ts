// Cells as tab-separated text, which spreadsheets paste as cells.
import { count } from "../../design/quantities";
import type { ValueKind } from "../values/page";
import type { FetchPage } from "./Pages";
import type { Bounds } from "./selection";

export const MOST_CELLS = 1_000_000;
const ROWS_PER_FETCH = 4096;

export function field(value: string | null, kind: ValueKind): string {
  if (value === null) return "";
  if (kind !== "text") return value;
  // A spreadsheet runs text that begins like a formula, even after white space. The apostrophe keeps it text.
  const text = /^(\s*[=+\-@＝＋－＠]|[\t\r])/.test(value) ? `'${value}` : value;
  return /[\t\r\n"]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export async function cellsAsText(fetch: FetchPage, bounds: Bounds, names: string[] | null): Promise<string> {
  const { top, bottom, left, right } = bounds;
  const columns = Array.from({ length: right - left + 1 }, (_, at) => left + at);
  if ((bottom - top + 1) * columns.length > MOST_CELLS) {
    throw new Error(`The clipboard takes at most ${count(MOST_CELLS)} cells. Export the result instead.`);
  }
  const lines = names ? [columns.map((column) => field(names[column] ?? "", "text")).join("\t")] : [];
  for (let offset = top; offset <= bottom;) {
    const page = await fetch(offset, Math.min(ROWS_PER_FETCH, bottom - offset + 1));
    if (page.rows === 0) throw new Error("The engine no longer has these rows.");
    for (let row = 0; row < page.rows; row++) {
      lines.push(columns.map((column) => field(page.cell(row, column), page.kinds[column] ?? "text")).join("\t"));
    }
    offset += page.rows;
  }
  return lines.join("\n");
}
