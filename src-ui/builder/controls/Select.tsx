import "./controls.css";
import type { ReactNode } from "react";

type SelectProps<T extends string> = {
  label: string;
  value: T;
  labels: Record<T, string>;
  /** All of `labels` unless given. The value itself is always among them. */
  offered?: T[];
  autoFocus?: boolean;
  onChange: (value: T) => void;
};

export function Select<T extends string>(props: SelectProps<T>): ReactNode {
  const { label, value, labels, offered = Object.keys(labels) as T[], autoFocus, onChange } = props;
  return (
    // A select is as wide as its widest option. The text behind it makes it as wide as the chosen one.
    <span className="fitted" data-text={labels[value]}>
      <select
        className="input"
        aria-label={label}
        autoFocus={autoFocus}
        value={value}
        onChange={(event) => onChange(event.target.value as T)}
      >
        {[...new Set([...offered, value])].map((option) => (
          <option key={option} value={option}>
            {labels[option]}
          </option>
        ))}
      </select>
    </span>
  );
}
