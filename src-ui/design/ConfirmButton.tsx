import { useMutation } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Button } from "./Button";
import { Dialog } from "./Dialog";
import { ErrorNotice } from "./Notice";

type ConfirmProps = { label: string; question: string; consequence: string; action: () => Promise<unknown> };

/** A button for what cannot be undone. */
export function ConfirmButton({ label, question, consequence, action }: ConfirmProps): ReactNode {
  const [asking, setAsking] = useState(false);
  const { mutate, reset, error, isPending } = useMutation({ mutationFn: action, onSuccess: () => setAsking(false) });
  const close = () => {
    setAsking(false);
    reset();
  };
  return (
    <>
      <Button icon={Trash2} onClick={() => setAsking(true)}>
        {label}
      </Button>
      {asking && (
        <Dialog title={question} description={consequence} onClose={close}>
          <div className="dialog-body">
            <ErrorNotice error={error} />
          </div>
          <div className="dialog-foot">
            <Button onClick={close}>Cancel</Button>
            <Button tone="danger" busy={isPending} onClick={() => mutate()}>
              {label}
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
}
