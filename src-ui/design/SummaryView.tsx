import type { ReactNode } from "react";
import type { Summary } from "../backend/generated";
import { Notice } from "./Notice";

/** What a command did, in the engine's words. */
export function SummaryView({ summary: { done, notes, warnings } }: { summary: Summary }): ReactNode {
  return (
    <div className="stack tight" role="status">
      <Notice tone="good">{done}</Notice>
      {warnings.length > 0 && <Notice tone="warning">{warnings.join("\n\n")}</Notice>}
      {notes.length > 0 && <Notice tone="info">{notes.join("\n\n")}</Notice>}
    </div>
  );
}
