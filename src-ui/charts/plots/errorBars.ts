import type { CustomSeriesOption, CustomSeriesRenderItem } from "echarts";
import type { Figure } from "../../backend/generated";
import type { Placed, Row } from "../columns";
import { marginOf } from "../margins";
import { position } from "./frame";

export const BAR_LAYOUT = { barMaxWidth: 56, barGap: "8%" };

const HALF_CAP = 4;

/** One track's marks, each with its place along the axis. */
type Marks = { measure: Placed; rows: (Row | undefined)[]; places: (number | null)[] };

type Style = {
  colour: string;
  isSideways?: boolean;
  /** How many tracks there are, where their bars stand side by side. */
  barTracks?: number;
};

/** The error bars of the track numbered `at`, if it has margins. They go after all the tracks' own series. */
export function errorBars(figure: Figure, marks: Marks, at: number, style: Style): CustomSeriesOption[] {
  const { colour, isSideways, barTracks } = style;
  const margin = marginOf(figure, marks.measure);
  if (!margin) return [];
  const data = marks.rows.flatMap((row, index) => {
    const [value, error] = [position(marks.measure, row?.[marks.measure.at]), position(margin, row?.[margin.at])];
    const place = marks.places[index] ?? null;
    return value === null || error === null || place === null ? [] : [[place, value - error, value + error]];
  });

  const renderItem: CustomSeriesRenderItem = (_, api) => {
    // The legend can hide a track, and the other bars then move.
    const shown = api.currentSeriesIndices().filter((index) => index < (barTracks ?? 0));
    const bars = shown.length > 0 ? api.barLayout({ ...BAR_LAYOUT, count: shown.length }) : undefined;
    const { offsetCenter = 0, width = Infinity } = bars?.[shown.indexOf(at)] ?? {};
    const half = Math.min(HALF_CAP, width / 2);
    const point = (end: number, across: number) => {
      const [x = 0, y = 0] = api.coord(isSideways ? [api.value(end), api.value(0)] : [api.value(0), api.value(end)]);
      return isSideways ? [x, y + offsetCenter + across] : [x + offsetCenter + across, y];
    };
    const points = [point(1, -half), point(1, half), point(1, 0), point(2, 0), point(2, -half), point(2, half)];
    return { type: "polyline", shape: { points }, style: { stroke: colour, fill: "none", lineWidth: 1.25 } };
  };
  const encode = isSideways ? { y: 0, x: [1, 2] } : { x: 0, y: [1, 2] };
  // With its track's name, the legend hides both together.
  return [
    {
      type: "custom",
      name: String(at),
      renderItem,
      encode,
      data,
      z: 4,
      silent: true,
      progressive: 0,
      tooltip: { show: false },
    },
  ];
}
