import "./schemes.css";
import type { ReactNode } from "react";
import type { Attack } from "../backend/generated";
import { withCode } from "../disclosure/withCode";

/** From this share of a column, the bar is drawn as a warning. */
const ALARMING = 0.5;

export function AttackBar({ attack: { name, recovered, words } }: { attack: Attack }): ReactNode {
  return (
    <div>
      <p>{withCode(words)}</p>
      <div className="attack row">
        <div
          className={recovered >= ALARMING ? "progress alarming" : "progress"}
          role="meter"
          aria-label={name}
          aria-valuemin={0}
          aria-valuemax={100}
          aria-valuenow={Math.round(100 * recovered)}
        >
          <div style={{ width: `${100 * recovered}%` }} />
        </div>
        <span className="muted small">{name}</span>
      </div>
    </div>
  );
}
