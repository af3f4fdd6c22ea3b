import "./charts.css";
import type { ReactNode } from "react";
import type { ProfileBar } from "../backend/generated";
import { plural } from "../design/quantities";

/** A column's spread at a glance. It is too small for axes, so each bar says what it is when pointed at. */
export function Distribution({ bars, label }: { bars: ProfileBar[]; label: string }): ReactNode {
  const most = Math.max(1, ...bars.map(({ rows }) => rows));
  const texts = bars.map((bar) => `${bar.label}: ${plural(bar.rows, "row")}`);
  if (bars.length === 0) return null;
  return (
    <div className="distribution" role="img" aria-label={`${label}. ${texts.join("; ")}`}>
      <div className="distribution-bars">
        {bars.map(({ rows }, at) => (
          <div key={at} title={texts[at]}>
            {rows > 0 && <div style={{ height: `${(100 * rows) / most}%` }} />}
          </div>
        ))}
      </div>
      <div className="row muted">
        <span className="truncate">{bars[0]?.label}</span>
        {bars.length > 1 && <span className="truncate push">{bars.at(-1)?.label}</span>}
      </div>
    </div>
  );
}
