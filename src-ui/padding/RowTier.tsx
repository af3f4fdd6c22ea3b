import "./padding.css";
import type { ReactNode } from "react";
import type { TablePolicy } from "../backend/generated";
import { CountField } from "../design/CountField";

type TierProps = { policy: TablePolicy; onChange: (policy: TablePolicy) => void };

export function RowTier({ policy, onChange }: TierProps): ReactNode {
  return (
    <div className="row-tier">
      <CountField
        label="Row tier"
        hint="Hides the number of rows: each segment is filled with dummies up to this many, or twice, or four times, and so on."
        placeholder="None"
        value={policy.rowTier}
        onCount={(rowTier) => onChange({ ...policy, rowTier })}
      />
    </div>
  );
}
