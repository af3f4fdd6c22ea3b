import fc from "fast-check";
import { expect, test } from "vitest";
import { dateText, timestampText, timeText } from "./times";

const seeded = { seed: 10_994, numRuns: 2_000 };
const YEAR_0 = Date.parse("0000-01-01T00:00:00Z");
const YEAR_10000 = Date.parse("+010000-01-01T00:00:00Z");

test("a timestamp agrees with Date wherever Date can say it", () => {
  const check = fc.property(fc.integer({ min: YEAR_0, max: YEAR_10000 - 1 }), (ms) => {
    const expected = new Date(ms)
      .toISOString()
      .replace("T", " ")
      .replace(/(\.000)?Z$/, "");
    expect(timestampText(BigInt(ms), 3)).toBe(expected);
    expect(timestampText(BigInt(ms) * 1000n, 6)).toBe(expected);
  });
  fc.assert(check, seeded);
});

test("a timestamp keeps its nanoseconds, before and after 1970", () => {
  const check = fc.property(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), (nanos) => {
    const [whole = "", fraction = ""] = timestampText(nanos, 9).split(".");
    const ms = Date.parse(`${whole.replace(" ", "T")}Z`);
    expect(BigInt(ms) * 1_000_000n + BigInt(fraction.padEnd(9, "0"))).toBe(nanos);
  });
  fc.assert(check, seeded);
});

test("dates go beyond Date's years", () => {
  expect(dateText(2 ** 31 - 1)).toBe("+5881580-07-11");
  expect(dateText(-(2 ** 31))).toBe("-5877641-06-23");
});

test("a time shows only the groups of digits that it has", () => {
  expect(timeText(86_399n, 0)).toBe("23:59:59");
  expect(timeText(1_500_000_000n, 9)).toBe("00:00:01.500");
  expect(timeText(1_000n, 9)).toBe("00:00:00.000001");
  expect(timeText(100_100_000n, 9)).toBe("00:00:00.100100");
});
