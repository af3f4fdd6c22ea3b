import type { ColumnDisclosure } from "../backend/generated";
import { LEVELS } from "../sensitivity/levels";
import { grouped, type Group } from "./grouped";

/** Columns of which the site learns the same, so that it is said once. The most sensitive come first. */
export function groupAlike(columns: ColumnDisclosure[]): Group<ColumnDisclosure>[] {
  const groups = grouped(columns, ({ sensitivity, learns, scheme }) => [sensitivity, learns, scheme]);
  return groups.sort(([a], [b]) => LEVELS[b.sensitivity].rank - LEVELS[a.sensitivity].rank);
}
