/**
 * Where each item was before an edit, or -1 if it is new. An item that was left alone is the same object. In a list
 * of the same length, one that was changed is in the same place.
 */
export function formerPlaces(before: object[], after: object[]): number[] {
  const places = new Map(before.map((item, at) => [item, at]));
  const kept = new Set(after);
  return after.map((item, at) => {
    const former = before.length === after.length ? before[at] : undefined;
    return places.get(item) ?? (former && !kept.has(former) ? at : -1);
  });
}

export function moved<T>(items: T[], from: number, to: number): T[] {
  return items.toSpliced(from, 1).toSpliced(to, 0, items[from]!);
}
