import { expect, test } from "vitest";
import { column, figure } from "../testFigures";
import { oneAfterAnother, sideBySide } from "./pieces";
import { sheetOf } from "./sheet";

const pivot = (total: boolean) =>
  sheetOf(
    figure(
      "pivot",
      [column("ward", "by", "text"), column("year", "series", "integer"), column("cost", "value", "number", { total })],
      [
        ["A", "2025", "0.10"],
        [null, "2024", "9007199254740993.00"],
        ["A", "2024", "0.20"],
      ],
    ),
  );

test("a pivot table's totals are the exact sums of its cells", () => {
  const { headings, rows, totals } = pivot(true);
  expect(headings.map(({ title }) => title)).toEqual(["ward", "2024", "2025", "Total"]);
  expect(rows).toEqual([
    ["A", "0.20", "0.10", "0.30"],
    [null, "9007199254740993.00", undefined, "9007199254740993.00"],
  ]);
  expect(totals).toEqual([undefined, "9007199254740993.20", "0.10", "9007199254740993.30"]);
});

test("a pivot table's columns follow the result's order, whichever row has them first", () => {
  const titles = (...days: [week: string, day: string][]) => {
    const columns = [column("week", "by", "integer"), column("day", "series", "text"), column("n", "value", "integer")];
    const rows = days.map((cells) => [...cells, "1"]);
    return sheetOf(figure("pivot", columns, rows)).headings.map(({ title }) => title);
  };
  expect(titles(["1", "Mon"], ["2", "Fri"], ["2", "Mon"])).toEqual(["week", "Fri", "Mon"]);
  expect(titles(["1", "Mon"], ["1", "Fri"], ["2", "Mon"])).toEqual(["week", "Mon", "Fri"]);
});

test("nothing is added up unless the style asks for it", () => {
  expect(pivot(false).headings).toHaveLength(3);
  expect(pivot(false).totals).toBeNull();
});

test("a cell is drilled by its row and column, a total by its row, and a blank not at all", () => {
  const { target } = pivot(true);
  expect(target(0, 2)).toEqual({ cells: { ward: "A", year: "2025" }, measure: "cost" });
  expect(target(1, 3)).toEqual({ cells: { ward: null }, measure: "cost" });
  expect(target(1, 2)).toBeNull();
});

test("on paper, every piece of a wide sheet names its rows, and only the last of a long one has totals", () => {
  const titles = sideBySide(pivot(true), 320).map(({ headings }) => headings.map(({ title }) => title));
  expect(titles).toEqual([
    ["ward", "2024", "2025"],
    ["ward", "Total"],
  ]);
  expect(oneAfterAnother(pivot(true), 1).map(({ totals }) => totals !== null)).toEqual([false, true]);
});
