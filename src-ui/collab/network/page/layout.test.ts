import { expect, test } from "vitest";
import type { Neighbour } from "../../../backend/generated";
import { fitted, layOut, ME_HEIGHT } from "./layout";

const neighbours = (count: number): Neighbour[] =>
  Array.from({ length: count }, (_, at) => ({
    member: `${at}`,
    outgoing: at + 1,
    incoming: at % 3,
    isDisputed: false,
  }));

test.each([0, 1, 2, 12, 13, 100, 255])("%i neighbours are all inside the drawing, and none covers another", (count) => {
  const { height, boxHeight, places } = layOut(neighbours(count));
  expect([places.length, height > ME_HEIGHT]).toEqual([count, true]);
  for (const side of [-1, 1]) {
    const ys = places.filter((own) => own.side === side).map(({ y }) => y);
    const bounds = [-(height + boxHeight) / 2, ...ys, (height + boxHeight) / 2];
    expect(bounds.slice(1).filter((y, at) => y - bounds[at]! <= boxHeight)).toEqual([]);
  }
  expect(places.flatMap(({ lanes }) => lanes).filter(({ root }) => Math.abs(root) >= ME_HEIGHT / 2)).toEqual([]);
});

test("a disputed neighbour comes first, and an edge of nothing is not drawn", () => {
  const { places } = layOut([...neighbours(2), { member: "odd", outgoing: 0, incoming: 0, isDisputed: true }]);
  expect(places.map(({ neighbour, lanes }) => [neighbour.member, ...lanes.map((own) => own.direction)])).toEqual([
    ["odd"],
    ["1", "outgoing", "incoming"],
    ["0", "outgoing"],
  ]);
});

test("a long name keeps its end", () => {
  expect([fitted("Alder"), fitted("Regional Savings Bank No. 41")]).toEqual(["Alder", "Regional Sa…No. 41"]);
});
