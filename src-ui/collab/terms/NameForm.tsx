import { useState, type ReactNode, type SubmitEvent } from "react";
import { isTaken } from "../../backend/names";
import { Button } from "../../design/Button";
import { TextField } from "../../design/Field";

type FormProps = {
  label: string;
  hint: string;
  start?: string;
  taken: string[];
  confirm: string;
  onName: (name: string) => void;
  /** More fields. */
  children?: ReactNode;
};

/** Tables and columns are known by their names, so a name counts only once it is finished. */
export function NameForm({ label, hint, start = "", taken, confirm, onName, children }: FormProps): ReactNode {
  const [text, setText] = useState(start);
  const name = text.trim();
  const isClash = isTaken(name, taken);

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    onName(name);
  }
  return (
    <form className="name-form stack" onSubmit={submit}>
      <TextField
        label={label}
        hint={isClash ? `${name} is taken.` : hint}
        aria-invalid={isClash}
        value={text}
        onText={setText}
      />
      {children}
      <Button type="submit" tone="primary" disabled={name === "" || isClash}>
        {confirm}
      </Button>
    </form>
  );
}
