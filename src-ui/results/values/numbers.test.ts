import fc from "fast-check";
import { expect, test } from "vitest";
import { decimalText, float32Text, float64Text, signedInteger } from "./numbers";

const seeded = { seed: 10_994, numRuns: 2_000 };

test.each([
  [-1250n, 2, "-12.50"],
  [-5n, 3, "-0.005"],
  [0n, 2, "0.00"],
  [42n, 0, "42"],
  [42n, -3, "42000"],
  [0n, -3, "0"],
])("%i at scale %i is %s", (unscaled, scale, text) => {
  expect(decimalText(unscaled, scale)).toBe(text);
});

test("a decimal keeps every digit, and has as many places as its scale", () => {
  const check = fc.property(
    fc.bigInt(-(10n ** 76n), 10n ** 76n),
    fc.integer({ min: 1, max: 76 }),
    (unscaled, scale) => {
      const text = decimalText(unscaled, scale);
      expect(text).toMatch(new RegExp(`^-?(0|[1-9]\\d*)\\.\\d{${scale}}$`));
      expect(BigInt(text.replace(".", ""))).toBe(unscaled);
    },
  );
  fc.assert(check, seeded);
});

test.each([128n, 256n])("a %i-bit integer is read from its words", (bits) => {
  const check = fc.property(fc.bigInt(-(2n ** (bits - 1n)), 2n ** (bits - 1n) - 1n), (value) => {
    const limbs = BigInt64Array.from({ length: Number(bits / 64n) }, (_, at) => value >> (64n * BigInt(at)));
    expect(signedInteger(new Uint32Array(limbs.buffer))).toBe(value);
  });
  fc.assert(check, seeded);
});

test("a float reads back as the same bits", () => {
  fc.assert(
    fc.property(fc.double(), (value) => Object.is(Number(float64Text(value)), value)),
    seeded,
  );
  fc.assert(
    fc.property(fc.float(), (value) => Object.is(Math.fround(Number(float32Text(value))), value)),
    seeded,
  );
  expect(float32Text(Math.fround(0.1))).toBe("0.1");
});
