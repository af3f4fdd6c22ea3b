import { useState } from "react";
import { formerPlaces } from "../edits/places";

/** Keys that follow the items of a list through edits, though the items have no ids. */
export function useKeys(items: object[]): number[] {
  const [known, setKnown] = useState({ items, keys: items.map((_, at) => at), unused: items.length });
  if (known.items === items) return known.keys;
  const keys = formerPlaces(known.items, items).map((was, at) => known.keys[was] ?? known.unused + at);
  setKnown({ items, keys, unused: known.unused + items.length });
  return keys;
}
