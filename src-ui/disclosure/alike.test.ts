import { expect, test } from "vitest";
import type { ColumnDisclosure, Sensitivity } from "../backend/generated";
import { groupAlike } from "./alike";

const leak = (column: string, sensitivity: Sensitivity, learns: string): ColumnDisclosure => ({
  table: "t",
  column,
  sensitivity,
  learns,
  uses: [],
  scheme: "",
});

test("only columns with the same disclosure share one, and none is left out", () => {
  const columns = [
    leak("a", "low", "sizes"),
    leak("b", "low", "order"),
    leak("c", "high", "sizes"),
    leak("d", "low", "sizes"),
  ];
  expect(groupAlike(columns).map((group) => group.map(({ column }) => column))).toEqual([["c"], ["a", "d"], ["b"]]);
});
