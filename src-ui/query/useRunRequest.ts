import { useEffect, useEffectEvent, useState } from "react";

/**
 * The gate before every run of a tab. A request waits until the disclosure of exactly the query that `key` stands for
 * has been drawn, and lapses if the query changes first.
 */
export function useRunRequest(key: string, isDisclosed: boolean, start: () => void): () => void {
  const [requested, setRequested] = useState<string | null>(null);
  if (requested !== null && requested !== key) setRequested(null);

  const honour = useEffectEvent(() => {
    setRequested(null);
    start();
  });
  const isDue = requested === key && isDisclosed;
  useEffect(() => {
    if (!isDue) return;
    // The first frame paints the disclosure, and the second starts the run.
    let frame = requestAnimationFrame(() => (frame = requestAnimationFrame(() => honour())));
    return () => cancelAnimationFrame(frame);
  }, [isDue]);

  return () => setRequested(key);
}
