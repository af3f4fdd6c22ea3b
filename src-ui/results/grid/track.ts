export const ROW_HEIGHT = 26;

/** Firefox cannot lay out an element taller than about 17 million pixels, and zooming lowers every browser's limit. */
const TALLEST = 4_000_000;

/** Maps an offset into the rows, of any size, onto a scrollbar of limited length. */
export type Track = {
  /** The largest offset, and the `scrollTop` that stands for it. */
  maxOffset: number;
  maxScroll: number;
};

export function trackFor(rows: number, viewHeight: number): Track {
  const maxOffset = Math.max(0, rows * ROW_HEIGHT - viewHeight);
  return { maxOffset, maxScroll: Math.min(maxOffset, TALLEST) };
}

export const clampOffset = ({ maxOffset }: Track, offset: number): number => Math.max(0, Math.min(maxOffset, offset));

export function scrollAt({ maxOffset, maxScroll }: Track, offset: number): number {
  return maxOffset === 0 ? 0 : (offset / maxOffset) * maxScroll;
}

export function offsetAt(track: Track, scrollTop: number): number {
  // On a scaled display the scrollbar stops a fraction short of its end, which can be many rows.
  if (scrollTop >= track.maxScroll - 1) return track.maxOffset;
  return clampOffset(track, Math.round((scrollTop / track.maxScroll) * track.maxOffset));
}

/** The nearest offset at which all of a row is in view. */
export function revealing(row: number, offset: number, viewHeight: number): number {
  return Math.min(row * ROW_HEIGHT, Math.max(offset, (row + 1) * ROW_HEIGHT - viewHeight));
}
