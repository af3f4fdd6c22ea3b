import { expect, test } from "vitest";
import type { Chart } from "../../backend/generated";
import { withBy, withSeries } from "./edits";

const chart: Chart = { kind: "bar", by: ["month"], series: "ward", values: ["n", "cost"], stacked: false, columns: {} };

test("a column never has two parts", () => {
  expect(withBy(chart, ["ward"])).toMatchObject({ by: ["ward"], series: "month" });
  expect(withSeries(chart, "month")).toMatchObject({ by: ["ward"], series: "month" });
  expect(withBy(chart, ["n"])).toMatchObject({ by: ["n"], series: "ward", values: ["cost"] });
});
