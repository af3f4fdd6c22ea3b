import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { call } from "../backend/call";
import { isCancellation } from "../backend/failure";
import type { EditPreview, Progress, Summary } from "../backend/generated";
import { followJob } from "../backend/jobs";
import { refreshCatalog } from "../backend/queries";
import { toast } from "../design/toasts";
import type { Query } from "../query/query";
import { forgetRows } from "./forgetRows";

type Consent = { preview: EditPreview; cascade: boolean };

type Edit = {
  start: (consent: Consent) => void;
  cancel: () => void;
  /** Null unless it is running. */
  progress: Progress | null;
  summary: Summary | undefined;
  /** A cancellation is no error. */
  error: unknown;
};

const STARTING: Progress = { step: "Rewriting", done: 0, total: 0 };

/** Closing its dialog cancels an edit, unless it has landed already. */
export function useEdit(query: Query): Edit {
  const controller = useRef<AbortController>(null);
  const [progress, setProgress] = useState(STARTING);
  useEffect(() => () => controller.current?.abort(), []);
  const { mutate, data, error, isPending } = useMutation({
    async mutationFn({ preview: { state, touched, referring }, cascade }: Consent) {
      const { signal } = (controller.current = new AbortController());
      setProgress(STARTING);
      const job = await call("startEdit", { ...query, cascade, state });
      const { summary } = await followJob(job, "changed", setProgress, signal).finally(refreshCatalog);
      void forgetRows([touched, ...referring].map(({ table }) => table));
      if (signal.aborted) toast(`It was too late to cancel. ${summary.done}`);
      return summary;
    },
  });
  return {
    start: mutate,
    cancel: () => controller.current?.abort(),
    progress: isPending ? progress : null,
    summary: data,
    error: isCancellation(error) ? null : error,
  };
}
