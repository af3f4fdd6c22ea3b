import "./schemes.css";
import type { ReactNode } from "react";
import type { Attack } from "../backend/generated";
import { withCode } from "../design/withCode";

/** From this share of a column, the bar is drawn as a warning. */
const ALARMING = 0.5;

/** The name of an entry that is a caveat. An empty bar beside it would read as safe. */
const UNMEASURED = "Not measured";

export function AttackBar({ attack: { name, recovered, words } }: { attack: Attack }): ReactNode {
  if (name === UNMEASURED)
    return (
      <p>
        <span className="chip warning">{name}</span> {withCode(words)}
      </p>
    );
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
