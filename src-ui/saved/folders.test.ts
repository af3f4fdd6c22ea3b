import { expect, test } from "vitest";
import type { SavedQuery } from "../backend/generated";
import { pathsIn, treeOf } from "./folders";

test("folders nest and sort, whatever the spaces and slashes around their names", () => {
  const queries = ["b", " a / y/", "a/x", "", "/b"].map((folder, at) => ({ name: `q${at}`, folder }) as SavedQuery);
  const tree = treeOf(queries);
  expect(pathsIn(tree)).toEqual(["a", "a/x", "a/y", "b"]);
  expect([tree, tree.folders[1]!].map(({ queries }) => queries.map(({ name }) => name))).toEqual([
    ["q3"],
    ["q0", "q4"],
  ]);
});
