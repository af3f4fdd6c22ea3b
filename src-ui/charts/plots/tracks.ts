import type { Figure } from "../../backend/generated";
import { cellOf, distinct, isNumeric, labelOf, partOf, splitValues, type Placed, type Row } from "../columns";
import { cellText } from "../values/format";
import { withGaps } from "../values/periods";

/** One series of a plot: a measure, within one value of the column that splits the figure. */
export type Track = { label: string; measure: Placed; rows: Row[] };

export function tracksOf(figure: Figure): Track[] {
  const measures = partOf(figure, "value");
  const [split] = partOf(figure, "series");
  if (!split) return measures.map((measure) => ({ label: labelOf(measure), measure, rows: figure.rows }));
  const values = splitValues(figure.rows, split);
  // So that a series keeps its colour from one run to the next.
  if (split.kind === "text") values.sort((a, b) => (a === null ? 1 : b === null ? -1 : a.localeCompare(b)));
  return values.flatMap((value) => {
    const rows = figure.rows.filter((row) => cellOf(row, split) === value);
    // A legend of 1 and 2, or of true and false, says nothing by itself.
    const isBare = isNumeric(split) || split.kind === "boolean";
    const name = (isBare ? `${labelOf(split)}: ` : "") + cellText(split, value);
    return measures.map((measure) => ({
      label: measures.length > 1 ? `${name}, ${labelOf(measure)}` : name,
      measure,
      rows,
    }));
  });
}

export function categoriesOf(figure: Figure, by: Placed): (string | null)[] {
  const values = distinct(figure.rows, by);
  return by.period ? withGaps(values, by.period) : values;
}

/** The track's row at each category. */
export function alignedRows({ rows }: Track, by: Placed, categories: (string | null)[]): (Row | undefined)[] {
  const byCategory = new Map(rows.map((row) => [cellOf(row, by), row]));
  return categories.map((category) => byCategory.get(category));
}

const DWARFING_RATIO = 10;

/** Whether, of two measures, one would be too small to see on the other's axis. */
export function needsTwoAxes(figure: Figure): boolean {
  const measures = partOf(figure, "value");
  if (measures.length !== 2 || figure.stacked) return false;
  const peaks = measures.map((measure) =>
    figure.rows.reduce((most, row) => Math.max(most, Math.abs(Number(cellOf(row, measure))) || 0), 0),
  );
  return Math.max(...peaks) > DWARFING_RATIO * Math.min(...peaks);
}
