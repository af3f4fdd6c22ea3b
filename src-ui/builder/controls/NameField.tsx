import { useState, type KeyboardEvent, type ReactNode } from "react";
import { verbatim } from "../../design/Field";
import { hasModifier } from "../../design/keys";
import { toast } from "../../design/toasts";
import { isTaken, unique } from "../edits/names";

type NameProps = { label: string; name: string; taken: string[]; onRename: (name: string) => void };

/** A name is changed when it is finished, since later steps follow it, and half of one may belong to another column. */
export function NameField({ label, name, taken, onRename }: NameProps): ReactNode {
  const [draft, setDraft] = useState<string | null>(null);
  const text = draft ?? name;

  function commit(): void {
    const wanted = text.trim();
    setDraft(null);
    if (draft === null || wanted === "" || wanted === name) return;
    const given = unique(wanted, taken);
    if (given !== wanted) toast(`${wanted} is taken, so this is ${given}.`);
    onRename(given);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === "Escape") setDraft(null);
    // The modifier alone may begin the shortcut that runs or saves.
    else if (event.key === "Enter" || (hasModifier(event) && ["Control", "Meta"].includes(event.key))) commit();
  }

  return (
    <span className="fitted name" data-text={text}>
      <input
        className="input"
        aria-label={label}
        aria-invalid={draft !== null && isTaken(draft.trim(), taken)}
        {...verbatim}
        value={text}
        onChange={(event) => setDraft(event.target.value)}
        onBlur={commit}
        onKeyDown={onKeyDown}
      />
    </span>
  );
}
