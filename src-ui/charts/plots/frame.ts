// What all plots share: axes, the legend and the series' colours.
import type { EChartsOption, LegendComponentOption, XAXisComponentOption } from "echarts";
import type { FigureColumn } from "../../backend/generated";
import { isTemporal } from "../columns";
import type { Target } from "../pick";
import { tickText } from "../values/format";
import { clockTime } from "../values/periods";
import type { Look } from "./look";

export type Size = { width: number; height: number };

/** A still plot is for paper or a file: nothing in it can be scrolled or hovered. */
export type Frame = Size & { look: Look; font: string; isStill: boolean };

export type Tip = { title: string; lines: { label: string; value: string; colour?: string }[] };

/** A mark is known by its series and its place in that series. */
export type Plotted = {
  option: EChartsOption;
  tip: (series: number, at: number) => Tip;
  target: (series: number, at: number) => Target | null;
};

type Axis = Omit<XAXisComponentOption, "mainType" | "position">;

/** An estimate, which is enough to choose a layout. */
const textWidth = (text: string): number => text.length * 6.4;

export const widest = (texts: string[]): number => texts.reduce((most, text) => Math.max(most, textWidth(text)), 0);

export function clip(text: string, length: number): string {
  const letters = [...text.replace(/\s+/g, " ")];
  return letters.length > length ? `${letters.slice(0, length - 1).join("")}…` : letters.join("");
}

/** A mark's position needs no more than a float. Null draws nothing. */
export function position(column: FigureColumn, cell: string | null | undefined): number | null {
  const number = typeof cell !== "string" ? NaN : isTemporal(column) ? clockTime(cell) : Number(cell);
  return Number.isFinite(number) ? number : null;
}

export const colourOf = ({ series }: Look, at: number): string => series[at % series.length]!;

const SYMBOLS = ["circle", "rect", "triangle", "diamond", "roundRect"];

/** So that colour is not all that tells series apart. */
export const symbolOf = (at: number): string => SYMBOLS[at % SYMBOLS.length]!;

type Fill = { color: string; decal?: object };

/** Where the colours run out, they come round again with dots. */
export function fillOf(look: Look, at: number): Fill {
  const dots = { symbol: "circle", symbolSize: 0.5, dashArrayX: [6, 0], dashArrayY: [6, 0], color: look.surface };
  return { color: colourOf(look, at), decal: at < look.series.length ? undefined : dots };
}

export const hatching = (look: Look): object => ({
  color: look.surface,
  dashArrayX: [1, 0],
  dashArrayY: [2, 4],
  rotation: -Math.PI / 4,
});

function titled(title: string, look: Look) {
  return {
    name: clip(title, 48),
    nameLocation: "middle" as const,
    nameGap: 26,
    nameTextStyle: { color: look.muted, fontSize: 11, fontWeight: 500 },
    axisTick: { show: false },
  };
}

const LABEL_LETTERS = 26;

/** Names beside their bars may take a third of the width. */
export const lettersBeside = ({ width }: Size): number =>
  Math.max(LABEL_LETTERS, Math.floor(width / 3 / textWidth("n")));

export function categoryAxis(
  labels: string[],
  title: string,
  { look }: Frame,
  axisLabel?: object,
  letters: number = LABEL_LETTERS,
): Axis {
  return {
    ...titled(title, look),
    type: "category",
    data: labels.map((label) => clip(label, letters)),
    axisLine: { lineStyle: { color: look.axis } },
    axisLabel: { color: look.muted, fontSize: 11, ...axisLabel },
  } as Axis;
}

/** Names cannot be guessed from their neighbours as dates can, so they are turned before any is skipped. */
export function fittedLabels(labels: string[], column: FigureColumn, width: number): object {
  if (column.kind !== "text") return {};
  const room = width / labels.length;
  return room > widest(labels) + 8 ? { interval: 0 } : { rotate: 40, interval: room > 16 ? 0 : "auto" };
}

export function scaleAxis(column: FigureColumn, title: string, { look }: Frame, length: number): Axis {
  const common = {
    ...titled(title, look),
    splitNumber: Math.max(2, Math.min(6, Math.round(length / 60))),
    axisLine: { show: false },
    splitLine: { lineStyle: { color: look.line } },
  };
  const axisLabel = { color: look.muted, fontSize: 11, hideOverlap: true };
  if (isTemporal(column)) return { ...common, type: "time", axisLabel };
  return {
    ...common,
    type: "value",
    minInterval: column.kind === "integer" ? 1 : undefined,
    axisLabel: { ...axisLabel, formatter: (value: number) => tickText(column, value) },
  } as Axis;
}

const LEGEND_LINE = 20;

/** Series are named by their positions, since two may have the same label. `top` is where the plot may begin. */
export function legendOf(labels: string[], frame: Frame): { legend: LegendComponentOption; top: number } {
  if (labels.length < 2) return { legend: { show: false }, top: 10 };
  const { look, isStill, width } = frame;
  const shown = labels.map((label) => clip(label, 32));
  let [lines, used] = [1, 0];
  for (const length of shown.map((label) => textWidth(label) + 32)) {
    if (used + length > width) [lines, used] = [lines + 1, 0];
    used += length;
  }
  const scrolls = !isStill && lines > 2;
  const legend: LegendComponentOption = {
    type: scrolls ? "scroll" : "plain",
    top: 0,
    left: 0,
    padding: 2,
    itemWidth: 14,
    itemHeight: 10,
    itemGap: 10,
    textStyle: { color: look.text, fontSize: 11 },
    inactiveColor: look.axis,
    pageIconColor: look.muted,
    pageIconInactiveColor: look.line,
    pageIconSize: 10,
    pageTextStyle: { color: look.muted },
    formatter: (name) => shown[Number(name)] ?? "",
  };
  return { legend, top: (scrolls ? 1 : lines) * LEGEND_LINE + 12 };
}

export function gridOf(top: number): EChartsOption["grid"] {
  return { top, bottom: 5, left: 2, right: 8, outerBoundsMode: "same", outerBoundsContain: "all" };
}
