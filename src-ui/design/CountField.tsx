import type { ReactNode } from "react";
import { TextField } from "./Field";

type CountProps = {
  label: string;
  hint?: ReactNode;
  placeholder?: string;
  most?: number;
  value: number | undefined;
  onCount: (value: number | undefined) => void;
};

/** A whole number above zero, or none. A key that would make it anything else does nothing. */
export function CountField({ most = Number.MAX_SAFE_INTEGER, value, onCount, ...rest }: CountProps): ReactNode {
  function type(text: string): void {
    const digits = text.replace(/[\s,]/g, "");
    if (/^\d*$/.test(digits) && Number(digits) <= most) onCount(Number(digits) || undefined);
  }
  return <TextField inputMode="numeric" {...rest} value={value ?? ""} onText={type} />;
}
