import { Type } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { Card } from "../../backend/generated";
import { Button } from "../../design/Button";
import { verbatim } from "../../design/Field";
import { Markdown } from "../document/Markdown";
import { editReport } from "../drafts";
import { withCardEdit } from "../edits";
import { CardFrame, focusSoon } from "./CardFrame";

export function TextCard({ report, card, text }: { report: string; card: Card; text: string }): ReactNode {
  const [isEditing, setEditing] = useState(text === "");
  const write = (text: string) =>
    editReport(report, (all) => withCardEdit(all, card.id, { content: { kind: "markdown", text } }));
  return (
    <CardFrame
      report={report}
      card={card}
      actions={[{ label: "Edit the text", icon: Type, run: () => setEditing(true) }]}
    >
      {isEditing ? (
        <div className="text-editor">
          <textarea
            className="input mono"
            aria-label="Text, in Markdown"
            placeholder="Markdown: # heading, **bold**, - list"
            {...verbatim}
            ref={focusSoon}
            value={text}
            onChange={({ target }) => write(target.value)}
            onKeyDown={({ key }) => key === "Escape" && setEditing(false)}
          />
          <Button onClick={() => setEditing(false)}>Done</Button>
        </div>
      ) : (
        <div className="card-text" tabIndex={0} role="group" aria-label="Text" onDoubleClick={() => setEditing(true)}>
          {text.trim() ? <Markdown text={text} /> : <p className="muted">No text yet. Double-click to write.</p>}
        </div>
      )}
    </CardFrame>
  );
}
