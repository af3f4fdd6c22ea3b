import { expect, test } from "vitest";
import { locate } from "./excerpt";

function underlined(above: string, text: string, [line, column, endLine, endColumn]: [number, number, number, number]) {
  const { from, to } = locate({ line, column, endLine, endColumn }, { text, start: above.length });
  return (above + text).slice(from, to);
}

test("a span in a selection lands on the same text in the editor", () => {
  expect(underlined("select 1;\n  ", "select\n  nope", [2, 3, 2, 7])).toBe("nope");
});

test("a character of two UTF-16 units counts as one column", () => {
  expect(underlined("", "select '🐙', nope", [1, 13, 1, 17])).toBe("nope");
});

test("a fault at the end underlines the last character", () => {
  expect(underlined("", "select (\n", [2, 1, 2, 1])).toBe("(");
});
