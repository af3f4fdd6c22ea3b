import { Progress as Primitive } from "radix-ui";
import type { ReactNode } from "react";
import type { Progress } from "../backend/generated";

export function ProgressBar({ progress: { step, done, total } }: { progress: Progress }): ReactNode {
  const percent = total > 0 ? Math.min(100, Math.floor((100 * done) / total)) : null;
  return (
    <div className="stack tight">
      <div className="row">
        <span className="truncate">{step}</span>
        {percent !== null && <span className="push muted">{percent}%</span>}
      </div>
      <Primitive.Root className="progress" value={percent} aria-label={step}>
        <Primitive.Indicator style={{ width: `${percent ?? 0}%` }} />
      </Primitive.Root>
    </div>
  );
}
