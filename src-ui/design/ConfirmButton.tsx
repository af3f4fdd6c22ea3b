import { Trash2 } from "lucide-react";
import { useState, type ReactNode } from "react";
import { ActionDialog } from "./ActionDialog";
import { Button } from "./Button";

type ConfirmProps = { label: string; question: string; consequence: string; action: () => Promise<unknown> };

/** A button for what cannot be undone. */
export function ConfirmButton({ label, question, consequence, action }: ConfirmProps): ReactNode {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button icon={Trash2} onClick={() => setAsking(true)}>
        {label}
      </Button>
      {asking && (
        <ActionDialog
          title={question}
          description={consequence}
          label={label}
          tone="danger"
          action={action}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}
