import type { ColumnDisclosure } from "../backend/generated";
import { LEVELS } from "../sensitivity/levels";

export type Alike = [ColumnDisclosure, ...ColumnDisclosure[]];

/** Columns of which the site learns the same, so that it is said once. The most sensitive come first. */
export function groupAlike(columns: ColumnDisclosure[]): Alike[] {
  const groups = new Map<string, Alike>();
  for (const column of columns) {
    const key = JSON.stringify([column.sensitivity, column.learns, column.scheme]);
    groups.set(key, [...(groups.get(key) ?? []), column] as Alike);
  }
  return [...groups.values()].sort(([a], [b]) => LEVELS[b.sensitivity].rank - LEVELS[a.sensitivity].rank);
}
