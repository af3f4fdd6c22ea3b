import type { ReactNode } from "react";
import { LinesField } from "../design/Field";

type FieldProps = { autoFocus?: boolean; value: string; onText: (key: string) => void };

/** On two lines, so that a key copied from paper can be seen whole. */
export function RecoveryKeyField({ onText, ...rest }: FieldProps): ReactNode {
  return (
    <LinesField
      {...rest}
      label="Recovery key"
      hint="Eight groups of eight characters."
      mono
      required
      rows={2}
      onText={(text) => onText(text.replace(/[\r\n]/g, ""))}
      onKeyDown={(event) => event.key === "Enter" && event.currentTarget.form?.requestSubmit()}
    />
  );
}
