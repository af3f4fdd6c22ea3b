import { useState, type ReactNode } from "react";
import { verbatim } from "../../design/Field";

type NumberProps = {
  label: string;
  value: number;
  least?: number;
  most?: number;
  fractional?: boolean;
  autoFocus?: boolean;
  onChange: (value: number) => void;
};

/** Text that is not yet a number in range is marked, and changes nothing. */
export function NumberField(props: NumberProps): ReactNode {
  const { label, value, least = 0, most = Number.MAX_SAFE_INTEGER, fractional, autoFocus, onChange } = props;
  const [draft, setDraft] = useState<string | null>(null);
  const isValid = (text: string) =>
    (fractional ? /^-?\d+\.?\d*$/ : /^-?\d+$/).test(text.trim()) && Number(text) >= least && Number(text) <= most;
  return (
    <input
      className="input whole"
      aria-label={label}
      aria-invalid={draft !== null && !isValid(draft)}
      inputMode="decimal"
      {...verbatim}
      autoFocus={autoFocus}
      value={draft ?? value}
      onFocus={(event) => event.target.select()}
      onBlur={() => setDraft(null)}
      onChange={({ target: { value: text } }) => {
        setDraft(text);
        if (isValid(text)) onChange(Number(text));
      }}
    />
  );
}
