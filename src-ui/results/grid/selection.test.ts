import { expect, test } from "vitest";
import { moved } from "./selection";

test.each([
  ["ArrowDown", false, { row: 6, column: 1 }],
  ["ArrowDown", true, { row: 99, column: 1 }],
  ["PageUp", false, { row: 0, column: 1 }],
  ["End", false, { row: 5, column: 3 }],
  ["End", true, { row: 99, column: 3 }],
  ["Tab", false, null],
])("%s (with Ctrl: %s) leads to %j", (key, far, expected) => {
  expect(moved({ row: 5, column: 1 }, key, far, { rows: 100, columns: 4, rowsInView: 20 })).toEqual(expected);
});
