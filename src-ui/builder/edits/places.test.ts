import { expect, test } from "vitest";
import { formerPlaces, moved } from "./places";

const [a, b, c] = [{}, {}, {}];

test("items are followed through an edit, an insertion, a removal and a move", () => {
  expect(formerPlaces([a, b, c], [a, {}, c])).toEqual([0, 1, 2]);
  expect(formerPlaces([a, b], [a, c, b])).toEqual([0, -1, 1]);
  expect(formerPlaces([a, b, c], [a, c])).toEqual([0, 2]);
  expect(formerPlaces([a, b, c], moved([a, b, c], 2, 1))).toEqual([0, 2, 1]);
});
