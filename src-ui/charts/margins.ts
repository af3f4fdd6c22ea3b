// How far off the figures of a private answer may be.
import type { Figure } from "../backend/generated";
import { cellOf, partOf, type Placed, type Row } from "./columns";
import { cellText, valueText } from "./values/format";

export const marginOf = (figure: Figure, measure: Placed): Placed | undefined =>
  partOf(figure, "margin").find(({ name }) => name === `${measure.name} ±`);

/** Such as "± 18", in the measure's own format. Null where the figure is exact. */
export function marginText(figure: Figure, measure: Placed, row: Row): string | null {
  const column = marginOf(figure, measure);
  const margin = column && cellOf(row, measure) !== null ? cellOf(row, column) : null;
  return margin === null ? null : `± ${valueText({ ...measure, part: "margin" }, margin)}`;
}

export function measureText(figure: Figure, measure: Placed, row: Row): string {
  return [cellText(measure, cellOf(row, measure)), marginText(figure, measure, row) ?? []].flat().join(" ");
}
