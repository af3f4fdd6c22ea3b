import fc from "fast-check";
import { expect, test } from "vitest";
import { freePlace, GRID, nudged, type Nudge } from "./layout";

const card = (id: string, x: number, y: number, width: number, height: number) => ({
  id,
  place: { x, y, width, height },
});
const CARDS = [card("a", 0, 0, 4, 3), card("b", 4, 0, 8, 5), card("c", 0, 5, 12, 2)];

test("a card changes places with the one that it meets", () => {
  expect(nudged(CARDS, "a", "right")).toEqual([card("b", 0, 0, 8, 5), card("a", 8, 0, 4, 3), CARDS[2]]);
  expect(nudged(CARDS, "c", "up")).toEqual([card("c", 0, 0, 12, 2), card("a", 0, 2, 4, 3), card("b", 4, 2, 8, 5)]);
  expect(nudged(CARDS, "b", "down").map(({ id }) => id)).toEqual(["a", "c", "b"]);
});

test("a new card goes beside the others where there is room", () => {
  expect(freePlace(CARDS.slice(0, 1), { width: 6, height: 8 })).toMatchObject({ x: 4, y: 0 });
  expect(freePlace(CARDS, { width: 6, height: 8 })).toMatchObject({ x: 0, y: 7 });
});

test("no steps lose a card, push one off the grid, or make two overlap", () => {
  const nudge = fc.constantFrom<Nudge>("up", "down", "left", "right", "wider", "narrower", "taller", "shorter");
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.constantFrom("a", "b", "c"), nudge), { maxLength: 40 }), (steps) => {
      const cards = steps.reduce((cards, [id, step]) => nudged(cards, id, step), CARDS);
      const squares = cards.flatMap(({ place: { x, y, width, height } }) =>
        Array.from(
          { length: width * height },
          (_, at) => (y + Math.floor(at / width)) * GRID.columns + x + (at % width),
        ),
      );
      expect(cards).toHaveLength(3);
      expect(cards.every(({ place }) => place.x >= 0 && place.x + place.width <= GRID.columns)).toBe(true);
      expect(new Set(squares).size).toBe(squares.length);
    }),
  );
});
