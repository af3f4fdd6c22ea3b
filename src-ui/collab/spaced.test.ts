import { afterEach, expect, test, vi } from "vitest";
import { spaced } from "./spaced";

afterEach(() => vi.useRealTimers());

test("work is done only when asked, one at a time, and again after the pause even if it failed", async () => {
  vi.useFakeTimers();
  const work = vi.fn(() => new Promise((_, reject) => setTimeout(reject, 5_000)));
  const ask = spaced(1_000, work);
  const callsAfter = async (ms: number) => {
    await vi.advanceTimersByTimeAsync(ms);
    ask();
    return work.mock.calls.length;
  };
  expect([await callsAfter(0), await callsAfter(4_000), await callsAfter(1_500)]).toEqual([1, 1, 1]);
  expect([await callsAfter(600), await callsAfter(3_600_000)]).toEqual([2, 3]);
});
