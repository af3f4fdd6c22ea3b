import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Autosave, type SaveState } from "./Autosave";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function watched() {
  const write = vi.fn<(value: number) => Promise<void>>().mockResolvedValue();
  const states: SaveState["kind"][] = [];
  return { write, states, autosave: new Autosave(write, ({ kind }) => states.push(kind)) };
}

test("steady typing is saved as it goes, and its last state in the end", async () => {
  const { write, states, autosave } = watched();
  for (let key = 1; key <= 20; key++) {
    autosave.change(key);
    await vi.advanceTimersByTimeAsync(100);
  }
  expect(write.mock.calls.length).toBeGreaterThan(1);
  await vi.runAllTimersAsync();
  expect([write.mock.lastCall, states.at(-1)]).toEqual([[20], "saved"]);
});

test("a change during a write is not taken for saved", async () => {
  const { write, states, autosave } = watched();
  write.mockImplementationOnce(() => Promise.resolve(autosave.change(2)));
  autosave.change(1);
  await autosave.flush();
  expect(states).toEqual(["saving"]);
  await vi.runAllTimersAsync();
  expect(write.mock.calls).toEqual([[1], [2]]);
});

test("a failed write is reported, and tried again", async () => {
  const { write, states, autosave } = watched();
  write.mockRejectedValueOnce(new Error("disk full"));
  autosave.change(1);
  await vi.runAllTimersAsync();
  expect(states).toEqual(["saving", "failed", "saved"]);
});

test("a write that keeps failing is left until it is asked for again", async () => {
  const { write, states, autosave } = watched();
  write.mockRejectedValue(new Error("disk full"));
  autosave.change(1);
  await vi.runAllTimersAsync();
  expect(states.at(-1)).toBe("failed");
  write.mockResolvedValue();
  await autosave.flush();
  expect([write.mock.lastCall, states.at(-1)]).toEqual([[1], "saved"]);
});

test("nothing is written after a discard", async () => {
  const { write, autosave } = watched();
  autosave.change(1);
  autosave.discard();
  await autosave.flush();
  expect(write).not.toHaveBeenCalled();
});
