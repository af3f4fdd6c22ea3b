// Where a neighbourhood's parts go. The neighbours stand in two columns, so that every name and amount has a line to itself.
import type { Neighbour } from "../../../backend/generated";

export const WIDTH = 880;
export const BOX_WIDTH = 150;
export const ME_HEIGHT = 36;

export type Direction = "outgoing" | "incoming";

/** `y` is where it meets its neighbour, and `root` where it meets the member in the middle. */
export type Lane = { direction: Direction; amount: number; y: number; root: number; thickness: number };

/** `side` is -1 on the left and 1 on the right. The member in the middle is at 0, 0. */
export type Place = { neighbour: Neighbour; side: number; y: number; lanes: Lane[] };

export type Layout = { height: number; boxHeight: number; places: Place[] };

const DIRECTIONS: Direction[] = ["outgoing", "incoming"];

const totalOf = ({ outgoing, incoming }: Neighbour) => outgoing + incoming;

/** Those that need attention come first, and then the largest. */
export const ranked = (neighbours: Neighbour[]): Neighbour[] =>
  neighbours.toSorted((a, b) => Number(b.isDisputed) - Number(a.isDisputed) || totalOf(b) - totalOf(a));

export function layOut(neighbours: Neighbour[]): Layout {
  const rows = Math.ceil(neighbours.length / 2);
  const [pitch, boxHeight, gap, thickest] = rows <= 6 ? [58, 32, 8, 4] : [28, 22, 6, 2.5];
  const height = Math.max(rows, 1) * pitch + 16;
  const largest = Math.max(...neighbours.flatMap(({ outgoing, incoming }) => [outgoing, incoming]));

  const places = ranked(neighbours).map((neighbour, at) => {
    const isRight = at % 2 === 0;
    const onSide = isRight ? rows : neighbours.length - rows;
    const y = (Math.floor(at / 2) - (onSide - 1) / 2) * pitch;
    const used = DIRECTIONS.filter((direction) => neighbour[direction] > 0);
    const lanes = used.map((direction, lane) => {
      const [amount, own] = [neighbour[direction], y + (2 * lane - used.length + 1) * gap];
      const thickness = 1 + (thickest - 1) * Math.sqrt(amount / largest);
      return { direction, amount, y: own, root: (own / height) * (ME_HEIGHT - 4), thickness };
    });
    return { neighbour, side: isRight ? 1 : -1, y, lanes };
  });
  return { height, boxHeight, places };
}

/** Cut in the middle, since names often differ only at their ends. */
export function fitted(name: string, most: number = 18): string {
  const letters = [...name];
  return letters.length <= most ? name : `${letters.slice(0, most - 7).join("")}…${letters.slice(-6).join("")}`;
}
