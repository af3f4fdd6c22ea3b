import type { EChartsOption } from "echarts";
import type { Figure } from "../../backend/generated";
import { cellOf, cellsOf, labelOf, partOf, type Placed } from "../columns";
import { measureText } from "../margins";
import { errorBars } from "./errorBars";
import { colourOf, gridOf, legendOf, position, scaleAxis, symbolOf, type Frame, type Plotted } from "./frame";
import { tracksOf } from "./tracks";

export function plotScatter(figure: Figure, by: Placed, frame: Frame): Plotted {
  const measures = partOf(figure, "value");
  const tracks = tracksOf(figure);
  const { legend, top } = legendOf(
    tracks.map(({ label }) => label),
    frame,
  );
  const isCrowded = figure.rows.length > 500;

  const points = tracks.map(({ measure, rows }, at) => ({
    type: "scatter",
    name: String(at),
    symbol: symbolOf(at),
    symbolSize: isCrowded ? 5 : 8,
    progressive: 0,
    itemStyle: { color: colourOf(frame.look, at), opacity: isCrowded ? 0.55 : 0.8 },
    data: rows.map((row) => [position(by, cellOf(row, by)), position(measure, cellOf(row, measure))]),
  }));
  const errors = tracks.flatMap((track, at) => {
    const places = track.rows.map((row) => position(by, cellOf(row, by)));
    return errorBars(figure, { ...track, places }, at, { colour: colourOf(frame.look, at) });
  });

  const option = {
    legend,
    grid: gridOf(top),
    xAxis: { ...scaleAxis(by, labelOf(by), frame, frame.width), scale: true },
    yAxis: measures.slice(0, 1).map((measure) => ({
      ...scaleAxis(measure, measures.length === 1 ? labelOf(measure) : "", frame, frame.height),
      scale: true,
    })),
    series: [...points, ...errors],
  } as EChartsOption;

  return {
    option,
    tip(at, index) {
      const { label, measure, rows } = tracks[at]!;
      const line = (column: Placed) => ({
        label: labelOf(column),
        value: measureText(figure, column, rows[index]!),
      });
      return { title: tracks.length > 1 ? label : "", lines: [line(by), line(measure)] };
    },
    target(at, index) {
      const row = tracks[at]?.rows[index];
      return row ? { cells: cellsOf(row, [by, ...partOf(figure, "series")]), measure: null } : null;
    },
  };
}
