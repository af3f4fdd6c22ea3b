// The builder's column "NAME is partial" is not shown. Its periods are marked instead, as in a chart.
import type { StepColumn } from "../../backend/generated";
import { PARTIAL_MARK } from "../../charts/values/format";
import type { Page } from "./page";

/** A column to show: its position in the result, and that of the column that says whether its period is partial. */
export type Shown = { at: number; flag?: number };

export const PARTIAL_NOTE = `${PARTIAL_MARK} The data covers only part of this period.`;

/** A flag whose period has been removed has nothing to mark, so it stays. */
export function shownColumns(count: number, outlined: Pick<StepColumn, "id" | "role">[] = []): Shown[] {
  const all = Array.from({ length: count }, (_, at) => {
    const flag = outlined.findIndex(({ role }) => role?.kind === "partial" && role.of === outlined[at]?.id);
    return flag < 0 || outlined.length !== count ? { at } : { at, flag };
  });
  return all.filter(({ at }) => !all.some(({ flag }) => flag === at));
}

export function shownPage({ rows, kinds, cell }: Page, shown: Shown[]): Page {
  return {
    rows,
    kinds: shown.flatMap(({ at }) => kinds[at] ?? []),
    cell: (row, column) => cell(row, shown[column]!.at),
    isPartial(row, column) {
      const flag = shown[column]?.flag;
      return flag !== undefined && cell(row, flag) === "true";
    },
  };
}

export const markOf = (page: Page | undefined, row: number, column: number): string =>
  page?.isPartial?.(row, column) ? PARTIAL_MARK : "";

export const hasMarks = (page: Page | undefined): boolean =>
  Array.from({ length: page?.rows ?? 0 }).some((_, row) => page?.kinds.some((_, at) => markOf(page, row, at)));
