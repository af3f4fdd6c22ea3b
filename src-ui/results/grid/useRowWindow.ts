import { useEffect, useEffectEvent, useLayoutEffect, useRef, useState, type RefObject } from "react";
import { clampOffset, offsetAt, revealing, ROW_HEIGHT, scrollAt, trackFor } from "./track";

export const HEADER_HEIGHT = 30;

export type RowWindow = {
  first: number;
  last: number;
  /** Pixels of rows above the view. */
  offset: number;
  viewHeight: number;
  /** How far the scroller must be able to scroll. */
  maxScroll: number;
  reveal: (row: number) => void;
};

/**
 * Which rows are in view. Virtualizers give the scroller its true height, which fails beyond a browser's tallest
 * element. Here the offset is the truth: the wheel and keys move it exactly, and the scrollbar in proportion.
 */
export function useRowWindow(scroller: RefObject<HTMLElement | null>, rows: number): RowWindow {
  const [viewHeight, setViewHeight] = useState(0);
  const [position, setPosition] = useState(0);
  const knownScroll = useRef(0);
  const track = trackFor(rows, viewHeight);
  const offset = clampOffset(track, position);

  const onScroll = useEffectEvent((scrollTop: number) => {
    if (scrollTop === knownScroll.current) return;
    knownScroll.current = scrollTop;
    setPosition(offsetAt(track, scrollTop));
  });
  const onWheel = useEffectEvent((event: WheelEvent, element: HTMLElement) => {
    if (track.maxScroll === track.maxOffset || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    const unit = [1, ROW_HEIGHT, viewHeight][event.deltaMode] ?? 1;
    element.scrollLeft += event.deltaX * unit;
    setPosition((before) => clampOffset(track, before + event.deltaY * unit));
  });

  useEffect(() => {
    const element = scroller.current!;
    const listening = new AbortController();
    const { signal } = listening;
    element.addEventListener("scroll", () => onScroll(element.scrollTop), { signal });
    element.addEventListener("wheel", (event) => onWheel(event, element), { signal, passive: false });
    const sizes = new ResizeObserver(() => setViewHeight(Math.max(0, element.clientHeight - HEADER_HEIGHT)));
    sizes.observe(element);
    return () => {
      listening.abort();
      sizes.disconnect();
    };
  }, [scroller]);

  const scrollTop = scrollAt(track, offset);
  useLayoutEffect(() => {
    // Left alone when it is the cause of this change, or a smooth scroll would be cut short.
    if (Math.abs(knownScroll.current - scrollTop) <= 1) return;
    scroller.current!.scrollTo({ top: scrollTop });
    knownScroll.current = scroller.current!.scrollTop;
  }, [scroller, scrollTop]);

  return {
    first: Math.floor(offset / ROW_HEIGHT),
    last: Math.min(rows - 1, Math.floor((offset + viewHeight) / ROW_HEIGHT)),
    offset,
    viewHeight,
    maxScroll: track.maxScroll,
    reveal: (row) => setPosition((before) => revealing(row, clampOffset(track, before), viewHeight)),
  };
}
