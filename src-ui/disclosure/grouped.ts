export type Group<T> = [T, ...T[]];

/** Items with the same key, in the order in which their keys first come. */
export function grouped<T>(items: T[], keyOf: (item: T) => unknown[]): Group<T>[] {
  const groups = new Map<string, Group<T>>();
  for (const item of items) {
    const key = JSON.stringify(keyOf(item));
    groups.set(key, [...(groups.get(key) ?? []), item] as Group<T>);
  }
  return [...groups.values()];
}
