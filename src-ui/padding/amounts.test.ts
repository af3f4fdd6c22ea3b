import { expect, test } from "vitest";
import { deltaText, epsilonText, leftOf, positive, predicted } from "./amounts";

const BUDGET = { epsilon: 1, delta: 1e-6, spentEpsilon: 0.7, spentDelta: 2e-9, isRestored: false };

test("what is left shows no rounding error, and is never below zero", () => {
  const { epsilon, delta } = leftOf(BUDGET);
  expect([epsilonText(epsilon), deltaText(delta)]).toEqual(["0.3", "9.98e-7"]);
  expect(leftOf({ ...BUDGET, epsilon: 0.5 }).epsilon).toBe(0);
});

test("a restored budget has nothing left", () => {
  expect(leftOf({ ...BUDGET, isRestored: true })).toEqual({ epsilon: 0, delta: 0 });
});

test("an amount is a number above zero", () => {
  expect(["1e-6", " 2 ", "", "0", "-1", "1,5", "Infinity"].map(positive)).toEqual([
    1e-6,
    2,
    ...Array<null>(5).fill(null),
  ]);
});

test("a prediction claims no more than it knows", () => {
  const times = [0, 0.00034, 0.1234, 0.999, 12.34, 59.6, 7_300, 400_000].map(predicted);
  expect(times).toEqual(["0.01 ms", "0.3 ms", "120 ms", "1 s", "12 s", "1 min", "2 hours", "5 days"]);
});
