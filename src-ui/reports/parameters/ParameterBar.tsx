import { UsersRound } from "lucide-react";
import type { ReactNode } from "react";
import type { Report } from "../../backend/generated";
import type { Values } from "../runs";
import { valueOf } from "./missing";
import { ParameterInput } from "./ParameterInput";

type BarProps = { report: Report; values: Values; onValues: (values: Values) => void; onEnter: () => void };

export function ParameterBar({ report: { parameters, smallGroups }, values, onValues, onEnter }: BarProps): ReactNode {
  if (parameters.length === 0 && !smallGroups) return null;
  return (
    <div className="report-parameters" role="group" aria-label="Parameters">
      {parameters.map((parameter) => (
        <div key={parameter.name} className="row">
          <span className="label">{parameter.label || parameter.name}</span>
          <ParameterInput
            parameter={parameter}
            label={parameter.label || parameter.name}
            value={valueOf(values, parameter.name) ?? ""}
            onValue={(value) => onValues({ ...values, [parameter.name]: value })}
            onEnter={onEnter}
          />
        </div>
      ))}
      {smallGroups && (
        <span className="chip push">
          <UsersRound />
          Groups of fewer than {smallGroups.least} people are suppressed
        </span>
      )}
    </div>
  );
}
