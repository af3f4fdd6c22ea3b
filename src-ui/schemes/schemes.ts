// A design in few words, and beside another.
import type { DesignInfo, Scheme, SchemeUse } from "../backend/generated";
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

export function storedAs(design: DesignInfo | null, name: string): string[] {
  const schemes = design?.columns.find(({ column }) => column === name)?.schemes ?? [];
  return [...new Set(schemes.map(({ scheme }) => PURPOSES[scheme]))];
}

export function storageCost({ bytes, plainBytes }: DesignInfo, rows: number = 0): string {
  const times = plainBytes > 0 ? `, ${(bytes / plainBytes).toFixed(1)} times the plain size` : "";
  const inAll = rows > 0 ? `: ${byteSize(bytes * rows)} in all, before compression` : "";
  return `Stores about ${byteSize(bytes)} a row${times}${inAll}.`;
}
