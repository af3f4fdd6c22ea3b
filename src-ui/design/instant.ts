/** In full, since a document is read on another day and in another place. With no zone, in this computer's. */
export function instant(at: number, timeZone?: string): string {
  const parts = { day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit" } as const;
  try {
    return new Date(at).toLocaleString("en-GB", { ...parts, timeZone, timeZoneName: "short" });
  } catch {
    // The reader's browser may not know a new zone.
    return new Date(at).toUTCString();
  }
}
