// A step or a row that was just added takes the focus, once. Undo, redo and reopening a tab must not repeat that.
import { useEffect, useState } from "react";

const justAdded = new WeakSet<object>();

export function fresh<T extends object>(thing: T): T {
  justAdded.add(thing);
  return thing;
}

export function useFresh(thing: object): boolean {
  const [first] = useState(() => (justAdded.has(thing) ? thing : null));
  useEffect(() => void (first && justAdded.delete(first)), [first]);
  return first === thing;
}
