import "./controls.css";
import { useEffect, useEffectEvent, useRef, useState, type KeyboardEvent, type ReactNode } from "react";
import { isTaken, unique } from "../../backend/names";
import { verbatim } from "../../design/Field";
import { hasModifier } from "../../design/keys";
import { toast } from "../../design/toasts";

type NameProps = { label: string; name: string; taken: string[]; onRename: (name: string) => void };

/** A name is changed when it is finished, since later steps follow it, and half of one may belong to another column. */
export function NameField({ label, name, taken, onRename }: NameProps): ReactNode {
  const [draft, setDraft] = useState<string | null>(null);
  const input = useRef<HTMLInputElement>(null);
  const text = draft ?? name;

  function commit(): void {
    const wanted = text.trim();
    setDraft(null);
    if (draft === null || wanted === "" || wanted === name) return;
    const given = unique(wanted, taken);
    if (given !== wanted) toast(`${wanted} is taken, so this is ${given}.`);
    onRename(given);
  }

  // A press elsewhere may close this field's popover or tab before it loses the focus.
  const onPress = useEffectEvent(({ target }: PointerEvent) => target !== input.current && commit());
  const isDrafting = draft !== null;
  useEffect(() => {
    if (!isDrafting) return;
    const listener = (event: PointerEvent) => onPress(event);
    addEventListener("pointerdown", listener, true);
    return () => removeEventListener("pointerdown", listener, true);
  }, [isDrafting]);

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === "Escape") setDraft(null);
    // The modifier alone may begin the shortcut that runs or saves.
    else if (event.key === "Enter" || (hasModifier(event) && ["Control", "Meta"].includes(event.key))) commit();
  }

  return (
    <span className="fitted name" data-text={text}>
      <input
        ref={input}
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
