import type { ReactNode } from "react";
import type { SignedReceipt } from "../../backend/generated";
import { useReply } from "../../backend/queries";
import { Dialog } from "../../design/Dialog";
import { Notice } from "../../design/Notice";
import { Loaded } from "../../design/states";
import { ReceiptSummary } from "../document/ReceiptSummary";

export function ReceiptDialog({
  title,
  signed,
  onClose,
}: {
  title: string;
  signed: SignedReceipt;
  onClose: () => void;
}): ReactNode {
  const reply = useReply("readReceipt", { receipt: signed });
  return (
    <Dialog
      title={`Receipt of ${title}`}
      description="What ran, on which data and where. It goes into exports."
      onClose={onClose}
    >
      <div className="dialog-body stack" tabIndex={0} role="group" aria-label="Receipt">
        <Loaded reply={reply} what="the receipt">
          {(receipt) => (
            <>
              <Notice tone="good">Its signature is valid.</Notice>
              <ReceiptSummary receipt={receipt} signer={signed.signer} />
            </>
          )}
        </Loaded>
      </div>
    </Dialog>
  );
}
