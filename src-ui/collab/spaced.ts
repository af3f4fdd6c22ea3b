/** Does the work when asked, unless it is under way or ended less than the pause ago. A failure is dropped. */
export function spaced(pauseMs: number, work: () => Promise<unknown>): () => void {
  let [isWorking, endedAt] = [false, -Infinity];
  const end = () => ([isWorking, endedAt] = [false, Date.now()]);
  return () => {
    // The wall clock may be set back.
    if (isWorking || Math.abs(Date.now() - endedAt) < pauseMs) return;
    isWorking = true;
    work().then(end, end);
  };
}
