import type { ReactNode } from "react";
import { verbatim } from "../design/Field";

type ParametersProps = {
  names: string[];
  values: Record<string, string>;
  onChange: (values: Record<string, string>) => void;
  onEnter: () => void;
};

export function Parameters({ names, values, onChange, onEnter }: ParametersProps): ReactNode {
  if (names.length === 0) return null;
  return (
    <div className="parameters" role="group" aria-label="Parameters">
      {names.map((name) => (
        <label key={name} className="row">
          <code>{name}</code>
          <input
            className="input"
            {...verbatim}
            placeholder="Needs a value"
            value={Object.hasOwn(values, name) ? values[name] : ""}
            onChange={(event) => onChange({ ...values, [name]: event.target.value })}
            onKeyDown={(event) => event.key === "Enter" && onEnter()}
          />
        </label>
      ))}
    </div>
  );
}
