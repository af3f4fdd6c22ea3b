import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Button } from "./Button";
import { Dialog } from "./Dialog";
import { ErrorNotice } from "./Notice";
import { reveal } from "./reveal";

type ActionDialogProps = {
  title: string;
  description: string;
  label: string;
  tone?: "primary" | "danger";
  disabled?: boolean;
  action: () => Promise<unknown>;
  onClose: () => void;
  children?: ReactNode;
};

/** A dialog that does one thing. It closes when that is done, and shows why if it fails. */
export function ActionDialog(props: ActionDialogProps): ReactNode {
  const { title, description, label, tone = "primary", disabled, action, onClose, children } = props;
  const { mutate, error, isPending } = useMutation({ mutationFn: action, onSuccess: onClose });
  return (
    <Dialog title={title} description={description} onClose={onClose}>
      <form
        className="dialog-form"
        onSubmit={(event) => {
          event.preventDefault();
          mutate();
        }}
      >
        <div className="dialog-body stack">
          {children}
          {error && (
            <div ref={reveal}>
              <ErrorNotice error={error} />
            </div>
          )}
        </div>
        <div className="dialog-foot">
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" tone={tone} busy={isPending} disabled={disabled}>
            {label}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
