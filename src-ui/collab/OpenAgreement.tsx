import { useMutation } from "@tanstack/react-query";
import { FileSignature } from "lucide-react";
import type { ReactNode } from "react";
import { call } from "../backend/call";
import { textOf } from "../backend/textOf";
import { Button } from "../design/Button";
import { Dialog } from "../design/Dialog";
import { FileButton } from "../design/FileButton";
import { ErrorNotice } from "../design/Notice";
import { showDrafted } from "./api";
import { AGREEMENT_EXTENSION } from "./files";

async function open(file: File): Promise<void> {
  await showDrafted(call("openAgreement", { text: await textOf(file, "an agreement") }));
}

export function OpenAgreement({ onClose }: { onClose: () => void }): ReactNode {
  const { mutate, error, isPending } = useMutation({ mutationFn: open, onSuccess: onClose });
  return (
    <Dialog
      title="Open an agreement file"
      description="Opening it signs nothing, and contacts nobody."
      onClose={onClose}
    >
      <div className="dialog-body stack">
        <p>
          An agreement usually comes by itself, through your worker, once its drafter has signed or sent it. A file is
          for when it does not.
        </p>
        <ErrorNotice error={error} />
      </div>
      <div className="dialog-foot">
        <Button onClick={onClose}>Cancel</Button>
        <FileButton
          tone="primary"
          icon={FileSignature}
          what="Agreement file"
          accept={`.${AGREEMENT_EXTENSION}`}
          autoFocus
          busy={isPending}
          onFiles={([file]) => file && mutate(file)}
        >
          Choose a file
        </FileButton>
      </div>
    </Dialog>
  );
}
