import { expect, test } from "vitest";
import { rangeEnds, rangeOf, withCheck, withValue } from "./checks";
import { offsetsOf, spanOf } from "./spans";

test("another test keeps as many values as it takes", () => {
  const listed = { kind: "test" as const, column: "c", test: "is" as const, values: ["1", "2", "3"] };
  expect(withCheck(listed, "between")).toMatchObject({ values: ["1", "2"] });
  expect(withCheck(listed, "empty")).toMatchObject({ values: [] });
});

test("the end of a range can be typed first, and a cleared value is no value", () => {
  expect(withValue([], 1, "9")).toEqual(["", "9"]);
  expect(withValue(["", "9"], 1, "")).toEqual([]);
});

test("only the two ends of one parameter are a range", () => {
  expect(rangeOf(rangeEnds("when"))).toBe("when");
  expect(rangeOf([{ parameter: "a_from" }, { parameter: "b_to" }])).toBeNull();
});

test("a span reads back as it was chosen", () => {
  expect(offsetsOf("last", 3)).toEqual({ from: -3, to: -1 });
  for (const kind of ["last", "thisAndLast", "next"] as const)
    expect(spanOf(offsetsOf(kind, 2))).toEqual({ kind, length: 2 });
  expect(spanOf({ from: -5, to: -2 }).kind).toBe("offsets");
});
