import { CircleCheck, CircleMinus, CircleX, TriangleAlert, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Finding, Verdict } from "../backend/generated";
import { withoutFlags } from "../backend/sentences";

const LOOKS: Record<Verdict, [LucideIcon, string]> = {
  passed: [CircleCheck, "good"],
  warning: [TriangleAlert, "warning"],
  failed: [CircleX, "error"],
  skipped: [CircleMinus, "muted"],
};

/** Each thing that a site needs, up to the first that it lacks. */
export function Checklist({ findings }: { findings: Finding[] }): ReactNode {
  return (
    <ol className="site-checklist" aria-label="What was checked">
      {findings.map(({ step, verdict, text }) => {
        const [Icon, tone] = LOOKS[verdict];
        return (
          <li key={step} data-verdict={verdict}>
            <Icon className="trust-icon" data-tone={tone} role="img" aria-label={verdict} />
            <span className="site-step">{step}</span>
            <span role={verdict === "failed" ? "alert" : undefined}>{withoutFlags(text)}</span>
          </li>
        );
      })}
    </ol>
  );
}
