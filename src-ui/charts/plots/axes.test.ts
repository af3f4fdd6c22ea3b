import { expect, test } from "vitest";
import type { Figure } from "../../backend/generated";
import { partOf } from "../columns";
import { column, figure } from "../testFigures";
import { plotOnAxes } from "./axes";
import { LIGHT } from "./look";

const month = { ...column("month", "by", "date"), period: "month" as const, partial: ["2024-04-01"] };
const SPEND = figure(
  "area",
  [month, column("ward", "series", "text"), column("cost", "value", "number")],
  [
    ["2024-01-01", "A", "1.50"],
    ["2024-01-01", null, "2.50"],
    ["2024-02-01", null, "3.50"],
    ["2024-04-01", "A", "4.50"],
  ],
);

const plotted = (drawn: Figure) =>
  plotOnAxes(drawn, partOf(drawn, "by")[0]!, { width: 600, height: 300, look: LIGHT, font: "", isStill: false });

function heights(drawn: Figure): unknown[][] {
  const series = plotted(drawn).option.series as { data: { value: unknown }[] }[];
  return series.map(({ data }) => data.map(({ value }) => value));
}

test("a period with no rows, which may have been suppressed, is a gap and never a zero", () => {
  expect(heights(SPEND)).toEqual([
    [1.5, null, null, 4.5],
    [2.5, 3.5, null, null],
  ]);
  expect(heights({ ...SPEND, stacked: true })[0]).toEqual([1.5, 0, null, 4.5]);
});

test("a mark is drilled by its exact cells, and a partial period is marked", () => {
  const { target, tip } = plotted(SPEND);
  expect(target(1, 1)).toEqual({ cells: { month: "2024-02-01", ward: null }, measure: "cost" });
  expect(target(0, 2)).toBeNull();
  expect(tip(0, 3)).toMatchObject({ title: "Apr 2024*", lines: [{ label: "A", value: "4.50" }] });
});
