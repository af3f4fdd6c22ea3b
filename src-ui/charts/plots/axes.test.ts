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

test("margins become error bars after the tracks, and join their values in a tip", () => {
  const columns = [
    column("ward", "by", "text"),
    column("n", "value", "integer"),
    column("cost", "value", "number", { format: "currency" }),
    column("cost ±", "margin", "number"),
  ];
  const { option, tip } = plotted(
    figure("bar", columns, [
      ["A", "3", "1000", "1200.0"],
      ["B", "4", null, "1200.0"],
    ]),
  );
  expect(option.series).toMatchObject([
    { type: "bar" },
    { type: "bar" },
    { type: "custom", name: "1", yAxisIndex: 1, data: [[0, -200, 2200]] },
  ]);
  expect([0, 1].map((at) => tip(0, at).lines.map(({ value }) => value))).toEqual([
    ["3", "$1,000.00 ± $1,200.00"],
    ["4", "(empty)"],
  ]);
});

test("a mark is drilled by its exact cells, and a partial period is marked", () => {
  const { target, tip } = plotted(SPEND);
  expect(target(1, 1)).toEqual({ cells: { month: "2024-02-01", ward: null }, measure: "cost" });
  expect(target(0, 2)).toBeNull();
  expect(tip(0, 3)).toMatchObject({ title: "Apr 2024*", lines: [{ label: "A", value: "4.50" }] });
});
