import { useId, type ComponentProps, type ReactNode } from "react";

type Labelled = { label: string; hint?: ReactNode };
type ControlProps = { id: string; "aria-describedby": string | undefined };

/** Data and secrets must not reach a spelling service or the browser's form history. */
export const verbatim = { spellCheck: false, autoComplete: "off", autoCorrect: "off", autoCapitalize: "off" } as const;

export function Field({
  label,
  hint,
  children,
}: Labelled & { children: (props: ControlProps) => ReactNode }): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && (
        <p id={`${id}-hint`} className="muted small">
          {hint}
        </p>
      )}
    </div>
  );
}

type TextProps<Tag extends "input" | "textarea"> = ComponentProps<Tag> &
  Labelled & { mono?: boolean; onText: (text: string) => void };

export function TextField({ label, hint, mono, onText, ...rest }: TextProps<"input">): ReactNode {
  const className = mono ? "input mono" : "input";
  return (
    <Field label={label} hint={hint}>
      {(control) => (
        <input className={className} {...verbatim} {...control} {...rest} onChange={(e) => onText(e.target.value)} />
      )}
    </Field>
  );
}

export function LinesField({ label, hint, mono, onText, ...rest }: TextProps<"textarea">): ReactNode {
  const className = mono ? "input mono" : "input";
  return (
    <Field label={label} hint={hint}>
      {(control) => (
        <textarea className={className} {...verbatim} {...control} {...rest} onChange={(e) => onText(e.target.value)} />
      )}
    </Field>
  );
}

type CheckboxProps = { checked: boolean; onToggle: (checked: boolean) => void; children: ReactNode };

export function Checkbox({ checked, onToggle, children }: CheckboxProps): ReactNode {
  return (
    <label className="row">
      <input type="checkbox" checked={checked} onChange={(event) => onToggle(event.target.checked)} />
      {children}
    </label>
  );
}
