import "./sensitivity.css";
import { RadioGroup } from "radix-ui";
import type { ReactNode } from "react";
import type { Sensitivity } from "../backend/generated";
import { LEVELS, SENSITIVITIES } from "./levels";

export function SensitivityIcon({ level }: { level: Sensitivity }): ReactNode {
  const { icon: Icon, promise } = LEVELS[level];
  const name = `Sensitivity ${level}`;
  return (
    <span className="sensitivity-icon" data-level={level} role="img" aria-label={name} title={`${name}. ${promise}`}>
      <Icon />
    </span>
  );
}

export function SensitivityChip({ level }: { level: Sensitivity }): ReactNode {
  const { icon: Icon, label, promise } = LEVELS[level];
  return (
    <span className="chip sensitivity-chip" data-level={level} title={promise}>
      <Icon />
      {label}
    </span>
  );
}

type PickerProps = { label: string; level: Sensitivity; onChange: (level: Sensitivity) => void };

export function SensitivityPicker({ label, level, onChange }: PickerProps): ReactNode {
  return (
    <RadioGroup.Root
      className="sensitivity-picker"
      aria-label={label}
      value={level}
      onValueChange={(value) => onChange(value as Sensitivity)}
    >
      {SENSITIVITIES.map((option) => {
        const { icon: Icon, label, promise } = LEVELS[option];
        return (
          <RadioGroup.Item key={option} value={option} data-level={option} title={promise}>
            <Icon />
            {label}
          </RadioGroup.Item>
        );
      })}
    </RadioGroup.Root>
  );
}

export function SensitivityLegend(): ReactNode {
  return (
    <ul className="sensitivity-legend small muted">
      {SENSITIVITIES.map((level) => (
        <li key={level} className="row">
          <SensitivityChip level={level} />
          {LEVELS[level].promise}
        </li>
      ))}
    </ul>
  );
}
