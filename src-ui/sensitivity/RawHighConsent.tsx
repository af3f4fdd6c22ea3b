import type { ReactNode } from "react";
import { Checkbox } from "../design/Field";
import { SensitivityIcon } from "./Sensitivity";

type ConsentProps = { places: string[]; allowed: boolean; onToggle: (allowed: boolean) => void };

/** Names the raw `high` values that a file would hold, and asks whether they may leave. */
export function RawHighConsent({ places, allowed, onToggle }: ConsentProps): ReactNode {
  return (
    <div className="raw-high stack tight" role="group" aria-label="Raw high values">
      <ul tabIndex={0}>
        {places.map((place, at) => (
          <li key={at} className="row">
            <SensitivityIcon level="high" />
            {place}
          </li>
        ))}
      </ul>
      <Checkbox checked={allowed} onToggle={onToggle}>
        <strong>Let these raw high values leave, unencrypted</strong>
      </Checkbox>
    </div>
  );
}
