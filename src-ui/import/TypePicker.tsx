import type { ReactNode } from "react";
import { verbatim } from "../design/Field";

const TYPES = ["text", "integer", "decimal", "float", "boolean", "date", "time", "timestamp", "timestamptz", "binary"];

type PickerProps = { column: string; type: string; onChange: (type: string) => void };

export function TypePicker({ column, type, onChange }: PickerProps): ReactNode {
  const digits = /^decimal\((.*)\)$/.exec(type)?.[1];
  return (
    <div className="type-picker">
      <select
        className="input"
        aria-label={`Type of ${column}`}
        value={digits === undefined ? type : "decimal"}
        onChange={({ target }) => onChange(target.value === "decimal" ? "decimal(18,2)" : target.value)}
      >
        {TYPES.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      {digits !== undefined && (
        <input
          className="input"
          aria-label={`Digits and decimal places of ${column}`}
          title="Digits in all, then digits after the point"
          aria-invalid={!/^\d+,\d+$/.test(digits)}
          {...verbatim}
          value={digits}
          onChange={({ target }) => onChange(`decimal(${target.value.replace(/[^\d,]/g, "")})`)}
        />
      )}
    </div>
  );
}
