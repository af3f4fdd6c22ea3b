import type { ReactNode } from "react";
import { Field } from "./Field";

type SelectFieldProps<T extends string> = {
  label: string;
  hint?: ReactNode;
  value: T;
  options: (readonly [value: T, label: string])[];
  onChoose: (value: T) => void;
};

/** A value that is no longer among the options stays, and says so. */
export function SelectField<T extends string>({
  label,
  hint,
  value,
  options,
  onChoose,
}: SelectFieldProps<T>): ReactNode {
  const isKnown = options.some(([option]) => option === value);
  return (
    <Field label={label} hint={hint}>
      {(control) => (
        <select className="input" {...control} value={value} onChange={(event) => onChoose(event.target.value as T)}>
          {!isKnown && <option value={value}>{value ? `${value} (missing)` : "Choose…"}</option>}
          {options.map(([option, text], at) => (
            <option key={at} value={option}>
              {text}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}
