import { expect, test } from "vitest";
import type { DesignInfo, Scheme } from "../backend/generated";
import { added, changedFirst, isSameDesign, runsOf, storageCost } from "./schemes";

function design(...schemes: Scheme[]): DesignInfo {
  const uses = schemes.map((scheme) => ({ scheme, name: "", holds: "age", why: "", reveals: "", bytes: 8 }));
  const columns = [{ column: "age", sensitivity: "low" as const, schemes: uses, metered: false }];
  return { columns, bytes: 8 * schemes.length, plainBytes: 8, notes: [] };
}

test("a design differs from one with a scheme more or fewer", () => {
  const [less, more] = [design("ashe"), design("ashe", "order")];
  expect(added(less, more)).toMatchObject([{ scheme: "order" }]);
  expect([less, more, null].map((before) => isSameDesign(before, less))).toEqual([true, false, false]);
});

test("a column that changes comes before those that do not", () => {
  const [less, more] = [design("ashe"), design("ashe", "order")];
  const kept = less.columns.map((column) => ({ ...column, column: "id" }));
  const behindId = (rest: DesignInfo) => ({ ...rest, columns: [...kept, ...rest.columns] });
  expect(changedFirst(behindId(less), behindId(more)).map(({ column }) => column)).toEqual(["age", "id"]);
});

test("schemes are said together only if they reveal the same", () => {
  const uses = design("ashe").columns.flatMap(({ schemes }) => schemes);
  const revealing = uses.map((use) => ({ ...use, reveals: "More." }));
  expect(runsOf([...uses, ...uses, ...revealing]).map((run) => run.length)).toEqual([2, 1]);
});

test("the cost is given for a row, beside the plain size, and in all", () => {
  expect(storageCost(design("ashe", "order"), 1000)).toMatch(/16 bytes a row, 2\.0 times .*16 kB in all/);
  expect(storageCost({ ...design(), plainBytes: 0 })).toBe("Stores about 0 bytes a row.");
});
