// The fields that the form of the terms uses in several places.
import type { ReactNode } from "react";
import { Checkbox, LinesField, TextField } from "../../design/Field";
import { toggled } from "../../design/toggled";
import { useTyped } from "./useTyped";

type FieldProps<Value> = { label: string; hint?: string; value: Value; onChange: (value: Value) => void };

/** No ε or δ is below zero, so the engine refuses it and says what it needs. */
const NO_AMOUNT = -1;

const amountIn = (text: string) => (text.trim() !== "" && Number.isFinite(Number(text)) ? Number(text) : NO_AMOUNT);

const amountText = (amount: number) =>
  amount === NO_AMOUNT ? "" : amount > 0 && amount < 1e-4 ? amount.toExponential() : String(amount);

export function AmountField({ value, onChange, ...rest }: FieldProps<number>): ReactNode {
  const [text, type] = useTyped(value, onChange, amountText, amountIn);
  return <TextField {...rest} inputMode="decimal" aria-invalid={value < 0} value={text} onText={type} />;
}

export function ListField({ value, onChange, ...rest }: FieldProps<string[]> & { mono?: boolean }): ReactNode {
  const [text, type] = useTyped(
    value,
    onChange,
    (lines) => lines.join("\n"),
    (text) => text.split("\n").filter(Boolean),
  );
  return <LinesField {...rest} rows={3} value={text} onText={type} />;
}

export function MembersField({
  label,
  hint,
  all,
  value,
  onChange,
}: FieldProps<string[]> & { all: string[] }): ReactNode {
  return (
    <fieldset className="stack tight">
      <legend>{label}</legend>
      <div className="row wrapping">
        {[...new Set([...all, ...value])].map((name) => (
          <Checkbox key={name} checked={value.includes(name)} onToggle={(isOn) => onChange(toggled(value, name, isOn))}>
            {name}
          </Checkbox>
        ))}
      </div>
      {hint && <p className="muted small">{hint}</p>}
    </fieldset>
  );
}
