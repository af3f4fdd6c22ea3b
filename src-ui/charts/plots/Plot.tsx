import type { EChartsType } from "echarts/core";
import { useEffect, useEffectEvent, useLayoutEffect, useRef, useState, type ReactNode } from "react";
import type { Figure, FigurePart } from "../../backend/generated";
import { labelOf } from "../columns";
import { KIND_NAMES } from "../kinds";
import type { Pick } from "../pick";
import { startChart } from "./echarts";
import type { Size } from "./frame";
import { useLook } from "./look";
import { plot } from "./plot";
import { stillPlot } from "./still";

function describe({ kind, columns }: Figure): string {
  const named = (...parts: FigurePart[]) =>
    columns
      .filter(({ part }) => parts.includes(part))
      .map(labelOf)
      .join(" and ");
  const margins = named("margin") ? ", with error bars" : "";
  return `${KIND_NAMES[kind]} chart of ${named("value")} by ${named("by", "series")}${margins}`;
}

export function Plot({ figure, onPick }: { figure: Figure; onPick?: (pick: Pick) => void }): ReactNode {
  const holder = useRef<HTMLDivElement>(null);
  const chart = useRef<EChartsType>(null);
  const [size, setSize] = useState<Size | null>(null);
  const look = useLook();
  const pick = useEffectEvent((picked: Pick) => onPick?.(picked));

  useEffect(() => {
    const element = holder.current!;
    const observer = new ResizeObserver(() => {
      const { clientWidth: width, clientHeight: height } = element;
      if (width > 0 && height > 0) setSize({ width, height });
    });
    observer.observe(element);
    return () => {
      observer.disconnect();
      chart.current?.dispose();
      chart.current = null;
    };
  }, []);

  useEffect(() => {
    if (!size) return;
    const element = holder.current!;
    const drawn = (chart.current ??= startChart(element, size));
    const font = getComputedStyle(element).fontFamily;
    const { option, target } = plot(figure, { ...size, look, font, isStill: false });
    if (drawn.getWidth() !== size.width || drawn.getHeight() !== size.height) drawn.resize(size);
    drawn.setOption(option, { notMerge: true });
    drawn.off("click");
    drawn.on("click", "series", ({ seriesIndex = 0, dataIndex, event }) => {
      const [picked, { left, top }] = [target(seriesIndex, dataIndex), element.getBoundingClientRect()];
      if (picked && event) pick({ ...picked, x: left + event.offsetX, y: top + event.offsetY });
    });
  }, [figure, size, look]);

  return (
    <div className="plot" role="img" aria-label={describe(figure)}>
      <div ref={holder} />
    </div>
  );
}

/** Drawn at once and at a set size, since nothing can be measured or redrawn while a page is being printed. */
export function StillPlot({ figure, width, height }: { figure: Figure } & Size): ReactNode {
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => holder.current!.replaceChildren(stillPlot(figure, { width, height })), [figure, width, height]);
  return <div ref={holder} className="still-plot" role="img" aria-label={describe(figure)} />;
}
