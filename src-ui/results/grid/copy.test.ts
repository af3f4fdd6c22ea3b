import { expect, test } from "vitest";
import { cellsAsText, field, MOST_CELLS } from "./copy";
import type { FetchPage } from "./Pages";

test.each(["=1+1", "+1", "-1", "@SUM(A1)", "  =1", "＝1"])("the text %j cannot become a formula", (text) => {
  expect(field(text, "text")).toBe(`'${text}`);
});

test("a negative number is left a number", () => {
  expect(field("-12.50", "number")).toBe("-12.50");
});

test("text cannot spill into another cell", () => {
  expect(field("a\t=1", "text")).toBe('"a\t=1"');
  expect(field("\n=1", "text")).toBe(`"'\n=1"`);
  expect(field('"=1"', "text")).toBe('"""=1"""');
});

const twoRowsAtATime: FetchPage = (offset, limit) =>
  Promise.resolve({
    rows: Math.min(limit, 2),
    kinds: ["number", "number", "text"],
    cell: (row, column) => (column === 2 ? null : String(offset + row)),
  });

test("a selection is copied across pages, with its names defused too", async () => {
  const text = await cellsAsText(twoRowsAtATime, { top: 5, bottom: 7, left: 1, right: 2 }, ["a", "=b", "c"]);
  expect(text).toBe("'=b\tc\n5\t\n6\t\n7\t");
});

test("too large a selection is refused, not cut short", async () => {
  const bounds = { top: 0, bottom: MOST_CELLS, left: 0, right: 0 };
  await expect(cellsAsText(twoRowsAtATime, bounds, null)).rejects.toThrow("Export the result");
});
