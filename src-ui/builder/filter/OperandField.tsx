import type { ReactNode } from "react";
import type { Operand, StepColumn } from "../../backend/generated";
import { verbatim } from "../../design/Field";
import { ColumnPicker } from "../controls/ColumnPicker";
import { NameField } from "../controls/NameField";
import { Select } from "../controls/Select";
import { parameterName } from "../edits/parameters";
import { isNumber, isTime } from "../kinds";

type FieldProps = {
  label: string;
  value: Operand;
  /** The column that it is compared with, unless that is gone. */
  column: StepColumn | undefined;
  columns: StepColumn[];
  onChange: (value: Operand) => void;
};

/** A date field shows nothing of a value in another form, so that is edited as text. */
function inputType(column: StepColumn | undefined, value: string): string {
  if (!column || !isTime(column)) return "text";
  if (/^(\d{4}-\d\d-\d\d)?$/.test(value)) return "date";
  return /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d$/.test(value) ? "datetime-local" : "text";
}

export function OperandField({ label, value, column, columns, onChange }: FieldProps): ReactNode {
  if (typeof value === "object") {
    return "parameter" in value ? (
      <ParameterField
        label="Name of the parameter"
        name={value.parameter}
        onRename={(parameter) => onChange({ parameter })}
      />
    ) : (
      <ColumnPicker
        label="Other column"
        id={value.column}
        columns={columns}
        onChoose={({ id }) => onChange({ column: id })}
      />
    );
  }
  if (column?.kind === "boolean") {
    const labels = { [value]: value || "choose", true: "true", false: "false" };
    return <Select label={label} value={value} labels={labels} onChange={onChange} />;
  }
  const type = inputType(column, value);
  const isNumeric = column !== undefined && isNumber(column);
  return (
    <input
      className={type !== "text" ? "input" : isNumeric ? "input number" : "input text"}
      aria-label={label}
      type={type}
      step={type === "datetime-local" ? 1 : undefined}
      max={type === "date" ? "9999-12-31" : undefined}
      inputMode={isNumeric ? "decimal" : undefined}
      placeholder={isNumeric ? "Number" : "Value"}
      {...verbatim}
      value={value}
      // That field leaves out seconds that are zero.
      onChange={({ target: { value } }) =>
        onChange(type === "datetime-local" && value.length === 16 ? `${value}:00` : value)
      }
    />
  );
}

type ParameterProps = { label: string; name: string; onRename: (name: string) => void };

export function ParameterField({ label, name, onRename }: ParameterProps): ReactNode {
  return (
    <span className="parameter-name">
      <NameField label={label} name={name} taken={[]} onRename={(name) => onRename(parameterName(name))} />
    </span>
  );
}
