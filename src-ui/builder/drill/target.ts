import type { StepColumn } from "../../backend/generated";

type Cells = Record<string, string | null>;

/** A cell (its whole row, and its column), a heading (a column alone), or a chart's mark (its groups and its measure). */
export type Target = { cells: Cells; column?: string; measure?: string | null; x: number; y: number };

export type Aim = {
  /** What "this" is, for a filter. */
  picked: Cells;
  /** The groups of the summary's row. */
  groups: Cells;
  measure: string | null;
  isSummary: boolean;
};

const only = (cells: Cells, headings: (string | undefined)[]): Cells =>
  Object.fromEntries(Object.entries(cells).filter(([heading]) => headings.includes(heading)));

export function aimOf({ cells, column, measure = null }: Target, columns: StepColumn[]): Aim {
  const isSummary = columns.some(({ role }) => role);
  if (column === undefined) return { picked: cells, groups: cells, measure, isSummary };
  const headings = (...kinds: string[]) =>
    columns.filter(({ role }) => role && kinds.includes(role.kind)).map(({ heading }) => heading);
  return {
    picked: only(cells, [column]),
    groups: only(cells, headings("group", "period", "bin", "binEnd")),
    measure: headings("measure").includes(column) ? column : null,
    isSummary,
  };
}
