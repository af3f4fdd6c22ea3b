import type { ReactNode } from "react";
import type { Progress } from "../backend/generated";
import { Button } from "./Button";
import { ProgressBar } from "./ProgressBar";

export function JobProgress({ progress, onCancel }: { progress: Progress; onCancel: () => void }): ReactNode {
  return (
    <div className="job-progress" role="status">
      <ProgressBar progress={progress} />
      <Button onClick={onCancel}>Cancel</Button>
    </div>
  );
}
