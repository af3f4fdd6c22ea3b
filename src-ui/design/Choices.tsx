import { RadioGroup } from "radix-ui";
import type { ReactNode } from "react";

type ChoicesProps<T extends string> = {
  label: string;
  value: T | null;
  options: readonly (readonly [value: T, label: string, effect: string])[];
  onChoose: (value: T) => void;
};

/** Three choices side by side, each with what it means. */
export function Choices<T extends string>({ label, value, options, onChoose }: ChoicesProps<T>): ReactNode {
  return (
    <RadioGroup.Root
      className="choices"
      aria-label={label}
      value={value ?? ""}
      onValueChange={(chosen) => onChoose(chosen as T)}
    >
      {options.map(([option, text, effect]) => (
        <RadioGroup.Item key={option} value={option}>
          <strong>{text}</strong> <span className="muted small">{effect}</span>
        </RadioGroup.Item>
      ))}
    </RadioGroup.Root>
  );
}
