// Where cards lie on the grid. They never overlap, and rise as far as they can.
import type { CardPlace } from "../backend/generated";

export const GRID = { columns: 12, rowHeight: 32, gap: 12, leastWidth: 2, leastHeight: 2, mostHeight: 40 };

type Laid = { place: CardPlace };

export type Nudge = "up" | "down" | "left" | "right" | "wider" | "narrower" | "taller" | "shorter";

const shareColumns = (a: CardPlace, b: CardPlace) => a.x < b.x + b.width && b.x < a.x + a.width;
const shareRows = (a: CardPlace, b: CardPlace) => a.y < b.y + b.height && b.y < a.y + a.height;
const bottomOf = (cards: Laid[]) => Math.max(0, ...cards.map(({ place }) => place.y + place.height));
const within = (value: number, least: number, most: number) => Math.max(least, Math.min(most, value));

export const inReadingOrder = <T extends Laid>(cards: T[]): T[] =>
  cards.toSorted((a, b) => a.place.y - b.place.y || a.place.x - b.place.x);

/** Of two cards at one height, the earlier in the list stays above. */
export function settle<T extends Laid>(cards: T[]): T[] {
  const settled: T[] = [];
  for (const card of cards.toSorted((a, b) => a.place.y - b.place.y)) {
    const width = within(card.place.width, 1, GRID.columns);
    const place = { ...card.place, width, x: within(card.place.x, 0, GRID.columns - width) };
    const y = bottomOf(settled.filter((other) => shareColumns(other.place, place)));
    settled.push({ ...card, place: { ...place, y } });
  }
  return inReadingOrder(settled);
}

/** The highest place that is below or beside all the others. */
export function freePlace(cards: Laid[], size: Pick<CardPlace, "width" | "height">): CardPlace {
  const places = Array.from({ length: GRID.columns - size.width + 1 }, (_, x) => {
    const place = { ...size, x, y: 0 };
    return { ...place, y: bottomOf(cards.filter((other) => shareColumns(other.place, place))) };
  });
  return places.reduce((best, place) => (place.y < best.y ? place : best));
}

/** One step, as a key or a menu takes it. A card that meets another changes places with it. */
export function nudged<T extends Laid & { id: string }>(cards: T[], id: string, nudge: Nudge): T[] {
  const card = cards.find((card) => card.id === id);
  if (!card) return cards;
  const { x, y, width, height } = card.place;
  const others = inReadingOrder(cards.filter((other) => other !== card));
  const moved = (own: Partial<CardPlace>, other?: T, theirs?: Partial<CardPlace>) =>
    settle([
      { ...card, place: { ...card.place, ...own } },
      ...others.map((each) => (each === other ? { ...each, place: { ...each.place, ...theirs } } : each)),
    ]);
  const stacked = others.filter(({ place }) => shareColumns(place, card.place));
  const beside = others.filter(({ place }) => shareRows(place, card.place));

  switch (nudge) {
    case "up":
      return moved({ y: stacked.findLast(({ place }) => place.y < y)?.place.y ?? y });
    case "down":
      return moved({ y: (stacked.find(({ place }) => place.y > y)?.place.y ?? y) + 0.5 });
    case "left": {
      const other = beside.find(({ place }) => place.x + place.width === x);
      return other ? moved({ x: other.place.x }, other, { x: other.place.x + width }) : moved({ x: x - 1 });
    }
    case "right": {
      const other = beside.find(({ place }) => place.x === x + width);
      return other ? moved({ x: x + other.place.width }, other, { x }) : moved({ x: x + 1 });
    }
    case "wider":
    case "narrower":
      return moved({ width: within(width + (nudge === "wider" ? 1 : -1), GRID.leastWidth, GRID.columns) });
    case "taller":
    case "shorter":
      return moved({ height: within(height + (nudge === "taller" ? 1 : -1), GRID.leastHeight, GRID.mostHeight) });
  }
}
