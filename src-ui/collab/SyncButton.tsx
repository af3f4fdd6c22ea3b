import { useMutation } from "@tanstack/react-query";
import { RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "../design/Button";
import { toastError } from "../design/toasts";
import { syncNow } from "./sync";

export function SyncButton(): ReactNode {
  const { mutate, isPending } = useMutation({ mutationFn: () => syncNow(), onError: toastError });
  return <IconButton icon={RefreshCw} label="Sync collaborations" busy={isPending} onClick={() => mutate()} />;
}
