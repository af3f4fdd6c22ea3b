import type { ReactNode } from "react";
import type { Summary } from "../backend/generated";
import { Notice } from "./Notice";

const paragraphs = (texts: string[]) => texts.map((text, at) => <p key={at}>{text}</p>);

/** What a command did, in the engine's words. */
export function SummaryView({ summary: { done, notes, warnings } }: { summary: Summary }): ReactNode {
  return (
    <div className="stack tight" role="status">
      <Notice tone="good">{done}</Notice>
      {warnings.length > 0 && <Notice tone="warning">{paragraphs(warnings)}</Notice>}
      {notes.length > 0 && <Notice tone="info">{paragraphs(notes)}</Notice>}
    </div>
  );
}
