// A design in few words, and beside another.
import type { ColumnDesign, DesignInfo, Scheme, SchemeUse } from "../backend/generated";
import { byteSize } from "../design/quantities";

/** What each scheme lets a site do. Its proper name is one click away. */
export const PURPOSES: Record<Scheme, string> = {
  plain: "In the clear",
  randomized: "Sealed",
  deterministic: "For matching",
  unique: "For lookups",
  order: "For ordering",
  token: "For filtering",
  search: "For searching",
  ashe: "For summing",
  splashe: "For hidden groups",
  paillier: "For scaled sums",
  elgamal: "For multiplying",
};

const usesOf = (design: DesignInfo) => design.columns.flatMap(({ schemes }) => schemes);

/** Those of `after` that `before` lacks. */
export function added(before: DesignInfo, after: DesignInfo): SchemeUse[] {
  const keyOf = ({ scheme, holds }: SchemeUse) => `${scheme} ${holds}`;
  const had = new Set(usesOf(before).map(keyOf));
  return usesOf(after).filter((use) => !had.has(keyOf(use)));
}

export function isSameDesign(before: DesignInfo | null, after: DesignInfo): boolean {
  return before !== null && added(before, after).length === 0 && added(after, before).length === 0;
}

/** The columns of `after`, with those first that are stored differently or reveal something else. */
export function changedFirst(before: DesignInfo, after: DesignInfo): ColumnDesign[] {
  const keyOf = ({ column, schemes }: ColumnDesign) =>
    JSON.stringify([column, schemes.map(({ scheme, holds, reveals }) => [scheme, holds, reveals]).sort()]);
  const had = new Set(before.columns.map(keyOf));
  const isKept = (column: ColumnDesign) => had.has(keyOf(column));
  return [...after.columns.filter((column) => !isKept(column)), ...after.columns.filter(isKept)];
}

/** Neighbours that differ only in what they hold, so that their reason and leak are said once. */
export function runsOf(schemes: SchemeUse[]): [SchemeUse, ...SchemeUse[]][] {
  const runs: [SchemeUse, ...SchemeUse[]][] = [];
  for (const use of schemes) {
    const run = runs.at(-1);
    if (run?.[0].name === use.name && run[0].why === use.why && run[0].reveals === use.reveals) run.push(use);
    else runs.push([use]);
  }
  return runs;
}

export function storedAs(design: DesignInfo | null, name: string): string[] {
  const schemes = design?.columns.find(({ column }) => column === name)?.schemes ?? [];
  return [...new Set(schemes.map(({ scheme }) => PURPOSES[scheme]))];
}

export function storageCost({ bytes, plainBytes }: DesignInfo, rows: number = 0): string {
  const times = plainBytes > 0 ? `, ${(bytes / plainBytes).toFixed(1)} times the plain size` : "";
  const inAll = rows > 0 ? `: ${byteSize(bytes * rows)} in all, before compression` : "";
  return `Stores about ${byteSize(bytes)} a row${times}${inAll}.`;
}
