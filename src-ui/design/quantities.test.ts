import { expect, test } from "vitest";
import { byteSize, duration } from "./quantities";

test("rounding up moves to the next unit", () => {
  expect([1, 999, 1_000, 9_990, 999_600].map(byteSize)).toEqual(["1 byte", "999 bytes", "1.0 kB", "10 kB", "1.0 MB"]);
  expect([12.4, 999.7, 59_990, 119_700].map(duration)).toEqual(["12 ms", "1.0 s", "1 min 0 s", "2 min 0 s"]);
});
