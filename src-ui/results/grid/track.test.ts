import fc from "fast-check";
import { expect, test } from "vitest";
import { offsetAt, revealing, ROW_HEIGHT, scrollAt, trackFor } from "./track";

const seeded = { seed: 10_994, numRuns: 1_000 };
const anyRows = fc.integer({ min: 100, max: 2_000_000_000 });
const anyHeight = fc.integer({ min: ROW_HEIGHT, max: 2_000 });

test("the scrollbar fits every browser, and its ends are the first and last rows", () => {
  const check = fc.property(anyRows, anyHeight, (rows, height) => {
    const track = trackFor(rows, height);
    expect(track.maxScroll).toBeLessThan(17_000_000);
    expect(offsetAt(track, 0)).toBe(0);
    expect(offsetAt(track, track.maxScroll - 0.5) + height).toBe(rows * ROW_HEIGHT);
    expect(scrollAt(track, track.maxOffset)).toBe(track.maxScroll);
  });
  fc.assert(check, seeded);
});

test("a short result scrolls pixel for pixel", () => {
  expect(offsetAt(trackFor(1_000, 400), 1_234)).toBe(1_234);
});

test("a revealed row is wholly in view, and revealing it again moves nothing", () => {
  const check = fc.property(fc.nat(), fc.nat(), anyHeight, (row, before, height) => {
    const offset = revealing(row, before, height);
    expect(row * ROW_HEIGHT).toBeGreaterThanOrEqual(offset);
    expect((row + 1) * ROW_HEIGHT).toBeLessThanOrEqual(offset + height);
    expect(revealing(row, offset, height)).toBe(offset);
  });
  fc.assert(check, seeded);
});
