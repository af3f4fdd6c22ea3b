import { expect, test } from "vitest";
import { column } from "../testFigures";
import { cellText, tickText } from "./format";
import { periodText, withGaps } from "./periods";
import { sum } from "./sum";

test("sums are exact", () => {
  expect(sum(["0.1", "0.2", null])).toBe("0.3");
  expect(sum(["9007199254740993", "-0.25", "1e3", "5e-3"])).toBe("9007199254741992.755");
  expect(sum(["-0.50", "0.25"])).toBe("-0.25");
  expect(sum([null, undefined])).toBeNull();
  expect(sum(["1", "inf"])).toBe("NaN");
});

test("formats keep every digit that a float would lose", () => {
  const money = column("m", "value", "number", { format: "currency", currency: "EUR" });
  expect(cellText(money, "12345678901234567890.125")).toBe("€12,345,678,901,234,567,890.13");
  expect(cellText(column("n", "value", "integer"), "9007199254740993")).toBe("9,007,199,254,740,993");
  expect(cellText(column("p", "value", "number", { format: "percent", decimals: 2 }), "0.01005")).toBe("1.01%");
});

test("with no style, decimals keep their places, long fractions are rounded, and groups stay plain", () => {
  const texts = ["1200.50", "1234.56789", "0.000123456", "NaN", null];
  expect(texts.map((text) => cellText(column("n", "value", "number"), text))).toEqual([
    "1,200.50",
    "1,234.57",
    "0.0001235",
    "NaN",
    "(empty)",
  ]);
  expect(cellText(column("year", "by", "integer"), "2024")).toBe("2024");
});

test("a whole float in the millions has no decimal place", () => {
  const texts = ["358976000000.0", "358976000000.5", "12.0"].map((text) =>
    cellText(column("n", "value", "number"), text),
  );
  expect(texts).toEqual(["358,976,000,000", "358,976,000,000.5", "12.0"]);
});

test("a currency that is no code does not throw", () => {
  expect(tickText(column("m", "value", "number", { format: "currency", currency: "?" }), 1_250_000)).toBe("$1.25M");
});

test("periods read as people write them, on the clock that the engine gave", () => {
  expect(periodText("2024-03-01", "month")).toBe("Mar 2024");
  expect(periodText("2024-10-01T00:00:00+13:00", "quarter")).toBe("Q4 2024");
  expect(periodText("2024-03-04 17:00:00", "hour")).toBe("4 Mar 2024, 17:00");
  const month = { ...column("m", "by", "date"), period: "month" as const, partial: ["2024-03-01"] };
  expect(cellText(month, "2024-03-01")).toBe("Mar 2024*");
});

test("missing periods are put in, unless the periods are in another order", () => {
  const filled = withGaps(["2023-11-01", "2024-02-01", null], "month");
  expect(filled.map((start) => start && periodText(start, "month"))).toEqual([
    "Nov 2023",
    "Dec 2023",
    "Jan 2024",
    "Feb 2024",
    null,
  ]);
  expect(withGaps(["2024-05-01", "2024-01-01"], "month")).toHaveLength(2);
});
