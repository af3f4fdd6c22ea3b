import { expect, test } from "vitest";
import type { ColumnPolicy, Suggestion } from "../../backend/generated";
import { offersFor } from "./offers";
import { prefixLengths, withDatePart, withPrefixes } from "./secure";

const FEE: ColumnPolicy = {
  name: "fee",
  type: "float",
  sensitivity: "low",
  references: null,
  range: null,
  values: null,
};
const SUGGESTED: Suggestion = {
  ...{ column: "fee", sensitivity: "low", reason: "", values: ["1", "2"] },
  secure: { sign: "positive", accuracy: 0, required: true },
};

const offered = (given: Partial<ColumnPolicy>) => offersFor({ ...FEE, ...given }, SUGGESTED).map(({ label }) => label);

test("each suggested fact is offered alone, and rounding says that it rounds", () => {
  expect(offered({})).toEqual(["above zero", "rounded to 0 decimal places", "required", "one of 1, 2"]);
  expect(offersFor(FEE, SUGGESTED)[1]?.edit).toEqual({ accuracy: 0 });
});

test("nothing is offered over the analyst's own facts, or for another type", () => {
  expect(offered({ sign: "nonnegative", accuracy: 2, values: ["3"] })).toEqual(["required"]);
  expect(offered({ type: "text" })).toEqual(["required", "one of 1, 2"]);
});

test("parts keep one spelling, and none is no list", () => {
  expect(withDatePart(["month"], "year", true)).toEqual(["year", "month"]);
  expect(withDatePart(["month"], "month", false)).toBeUndefined();
  expect(prefixLengths(withPrefixes([], "3, 3 0 999 6,") ?? [])).toBe("3, 6");
  expect(withPrefixes(["prefix(3)"], "")).toBeUndefined();
});
