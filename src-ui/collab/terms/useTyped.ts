import { useState } from "react";
import { isSame } from "../../backend/isSame";

/** A value as it is being typed, such as "0." or an unnamed row, for as long as that still means the value. */
export function useTyped<Typed, Value>(
  value: Value,
  onChange: (value: Value) => void,
  write: (value: Value) => Typed,
  read: (typed: Typed) => Value,
): [Typed, (typed: Typed) => void] {
  const [typed, setTyped] = useState(() => write(value));
  const type = (now: Typed) => {
    setTyped(now);
    onChange(read(now));
  };
  return [isSame(read(typed), value) ? typed : write(value), type];
}
