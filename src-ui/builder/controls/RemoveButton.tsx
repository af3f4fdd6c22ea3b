import { X } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "../../design/Button";

/** Removes a row of a step. The focus stays in the step. */
export function RemoveButton({ label, onRemove }: { label: string; onRemove: () => void }): ReactNode {
  return (
    <IconButton
      icon={X}
      label={label}
      onClick={({ currentTarget }) => {
        currentTarget.closest<HTMLElement>(".step")?.focus();
        onRemove();
      }}
    />
  );
}
