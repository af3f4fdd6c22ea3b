import { Quote } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "../design/Button";
import { verbatim } from "../design/Field";

type ParametersProps = {
  names: string[];
  /** Those that take a date. */
  dates?: string[];
  values: Record<string, string>;
  /** Offers empty text as a value. An input that is cleared still means no value. */
  allowsEmpty?: boolean;
  onChange: (values: Record<string, string>) => void;
  onEnter: () => void;
};

export function Parameters({ names, dates = [], values, allowsEmpty, onChange, onEnter }: ParametersProps): ReactNode {
  if (names.length === 0) return null;
  const set = (name: string, value: string | null) => {
    const others = Object.fromEntries(Object.entries(values).filter(([other]) => other !== name));
    onChange(value === null ? others : { ...others, [name]: value });
  };
  return (
    <div className="parameters" role="group" aria-label="Parameters">
      {names.map((name) => {
        const value = Object.hasOwn(values, name) ? values[name] : undefined;
        // A date field shows nothing of a value in another form.
        const isDate = dates.includes(name) && /^(\d{4}-\d\d-\d\d)?$/.test(value ?? "");
        return (
          <div key={name} className="row">
            <label className="row">
              <code>{name}</code>
              <input
                className="input"
                type={isDate ? "date" : "text"}
                max={isDate ? "9999-12-31" : undefined}
                {...verbatim}
                placeholder={allowsEmpty && value === "" ? "Empty text" : "Needs a value"}
                value={value ?? ""}
                onChange={(event) => set(name, event.target.value || null)}
                onKeyDown={(event) => event.key === "Enter" && onEnter()}
              />
            </label>
            {allowsEmpty && (
              <IconButton
                icon={Quote}
                label={`Use empty text for ${name}`}
                aria-pressed={value === ""}
                onClick={() => set(name, value === "" ? null : "")}
              />
            )}
          </div>
        );
      })}
    </div>
  );
}
