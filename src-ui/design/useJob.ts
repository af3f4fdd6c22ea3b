import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { isCancellation } from "../backend/failure";
import type { Outcome, Progress } from "../backend/generated";
import { followJob } from "../backend/jobs";
import { refreshCatalog } from "../backend/queries";

type Job<Kind> = {
  /** `begin` calls the command that starts the job, and gives its id. */
  start: (begin: () => Promise<string>) => void;
  cancel: () => void;
  /** Null unless it is running. */
  progress: Progress | null;
  outcome: Extract<Outcome, { kind: Kind }> | undefined;
  /** A cancellation is no error. */
  error: unknown;
};

/** A job that lasts as long as its component. The catalog is read again when it ends, however it ends. */
export function useJob<Kind extends Outcome["kind"]>(expected: Kind, firstStep: string): Job<Kind> {
  const controller = useRef<AbortController>(null);
  const [progress, setProgress] = useState<Progress | null>(null);
  useEffect(() => () => controller.current?.abort(), []);
  const { mutate, data, error, isPending } = useMutation({
    async mutationFn(begin: () => Promise<string>) {
      const { signal } = (controller.current = new AbortController());
      setProgress(null);
      return followJob(await begin(), expected, setProgress, signal).finally(refreshCatalog);
    },
  });
  return {
    start: mutate,
    cancel: () => controller.current?.abort(),
    progress: isPending ? (progress ?? { step: firstStep, done: 0, total: 0 }) : null,
    outcome: data,
    error: isCancellation(error) ? null : error,
  };
}
