import type { EChartsOption } from "echarts";
import type { Figure } from "../../backend/generated";
import { cellOf, cellsOf, labelOf, partOf, type Placed, type Row } from "../columns";
import { cellText, NO_VALUE } from "../values/format";
import { categoryAxis, colourOf, gridOf, position, scaleAxis, type Frame, type Plotted } from "./frame";

const MOST_EMPTY_BINS = 200;

/** Null stands for a bin with no rows, which still takes its room on the axis. */
function binsOf(rows: Row[], start: Placed, end: Placed): (Row | null)[] {
  return rows.flatMap((row, at) => {
    const [from, to, before] = [position(start, row[start.at]), position(end, row[end.at]), rows[at - 1]];
    const reached = before ? position(end, before[end.at]) : null;
    if (from === null || to === null || reached === null || to <= from) return [row];
    const empty = Math.max(0, Math.min(MOST_EMPTY_BINS, Math.round((from - reached) / (to - from))));
    return [...Array<null>(empty).fill(null), row];
  });
}

export function plotHistogram(figure: Figure, start: Placed, count: Placed, frame: Frame): Plotted {
  const end = partOf(figure, "by")[1] ?? start;
  const bins = binsOf(figure.rows, start, end);
  const colour = colourOf(frame.look, 0);
  const edge = (cell: string | null) => cellText(start, cell?.replace(/\.0+$/, "") ?? null);
  // A dash beside a minus sign is hard to read.
  const between = figure.rows.some((row) => cellOf(row, start)?.startsWith("-")) ? "to" : "–";
  const range = (row: Row) =>
    cellOf(row, start) === null ? NO_VALUE : `${edge(cellOf(row, start))} ${between} ${edge(cellOf(row, end))}`;
  const labels = bins.map((row) => (row ? range(row) : ""));

  const option = {
    grid: gridOf(10),
    tooltip: { trigger: "axis" },
    xAxis: categoryAxis(labels, labelOf(start), frame),
    yAxis: scaleAxis(count, labelOf(count), frame, frame.height),
    series: {
      type: "bar",
      barCategoryGap: "4%",
      // A bin of a few outliers must not look empty.
      barMinHeight: 2,
      itemStyle: { color: colour },
      data: bins.map((row) => position(count, row?.[count.at])),
    },
  } as EChartsOption;

  return {
    option,
    tip(_, at) {
      const row = bins[at];
      const lines = row ? [{ label: labelOf(count), value: cellText(count, cellOf(row, count)), colour }] : [];
      return { title: labels[at] ?? "", lines };
    },
    target: (_, at) => (bins[at] ? { cells: cellsOf(bins[at], [start, end]), measure: count.name } : null),
  };
}
