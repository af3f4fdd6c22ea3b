import { expect, test } from "vitest";
import type { Chart } from "../../backend/generated";
import { NO_STYLE, withBy, withHeadings, withSeries } from "./edits";

const chart: Chart = { kind: "bar", by: ["month"], series: "ward", values: ["n", "cost"], stacked: false, columns: {} };

test("a column never has two parts", () => {
  expect(withBy(chart, ["ward"])).toMatchObject({ by: ["ward"], series: "month" });
  expect(withSeries(chart, "month")).toMatchObject({ by: ["ward"], series: "month" });
  expect(withBy(chart, ["n"])).toMatchObject({ by: ["n"], series: "ward", values: ["cost"] });
});

test("a chart follows a renamed column, but not a moved or a removed one", () => {
  const styled = { ...chart, columns: { cost: NO_STYLE } };
  const before = ["month", "ward", "n", "cost"];
  expect(withHeadings(styled, before, ["year", "ward", "n", "spend"])).toEqual({
    ...chart,
    by: ["year"],
    values: ["n", "spend"],
    columns: { spend: NO_STYLE },
  });
  expect(withHeadings(styled, before, before.toReversed())).toEqual(styled);
  expect(withHeadings(styled, before, ["ward", "n", "cost", "spend"])).toEqual(styled);
  expect(withHeadings(styled, before, ["year", "n", "cost"])).toEqual(styled);
});
