import type { ReactNode } from "react";
import { TextField } from "../../design/Field";
import { useTyped } from "../terms/useTyped";

type PercentProps = { label: string; hint?: string; value: number; onChange: (value: number) => void };

/** A whole number from 0 to 100. A key that would make it anything else does nothing. */
export function PercentField({ value, onChange, ...rest }: PercentProps): ReactNode {
  const [text, type] = useTyped<string, number>(value, onChange, String, Number);
  const onText = (now: string) => /^\d*$/.test(now) && Number(now) <= 100 && type(now);
  return <TextField {...rest} inputMode="numeric" placeholder="0" value={text} onText={onText} />;
}
