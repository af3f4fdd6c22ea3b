import type { Span } from "../backend/generated";

/** The text that would run, which is all of the editor or its selection, and its offset in the editor. */
export type Excerpt = { text: string; start: number };

/** The engine counts lines and characters within the excerpt. The editor counts UTF-16 units from its own start. */
export function locate(span: Span, { text, start }: Excerpt): { from: number; to: number } {
  const lines = text.split("\n");
  const offset = (line: number, column: number) => {
    const above = lines.slice(0, line - 1).reduce((sum, { length }) => sum + length + 1, 0);
    return Math.min(text.length, above + [...(lines[line - 1] ?? "")].slice(0, column - 1).join("").length);
  };
  let from = offset(span.line, span.column);
  let to = offset(span.endLine, span.endColumn);
  // A fault at a point, such as the end of the text, still needs something to underline.
  if (to <= from) {
    from = Math.max(0, Math.min(from, text.trimEnd().length - 1));
    to = from + 1;
  }
  return { from: start + from, to: start + to };
}
