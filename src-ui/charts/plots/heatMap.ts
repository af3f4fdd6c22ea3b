import type { EChartsOption } from "echarts";
import type { Figure } from "../../backend/generated";
import { cellOf, cellsOf, labelOf, partOf, splitValues, type Placed } from "../columns";
import { cellText } from "../values/format";
import { categoryAxis, clip, fittedLabels, gridOf, position, widest, type Frame, type Plotted } from "./frame";
import { categoriesOf } from "./tracks";

export function plotHeatMap(figure: Figure, by: Placed, measure: Placed, frame: Frame): Plotted {
  const { look } = frame;
  const [down = by] = partOf(figure, "series");
  const [xs, ys] = [categoriesOf(figure, by), splitValues(figure.rows, down)];
  const [xLabels, yLabels] = [xs.map((x) => cellText(by, x)), ys.map((y) => cellText(down, y))];
  const rows = figure.rows.filter((row) => position(measure, cellOf(row, measure)) !== null);
  const amounts = rows.map((row) => Number(cellOf(row, measure)));
  const texts = rows.map((row) => cellText(measure, cellOf(row, measure)));
  const [least, most] = rows.length > 0 ? [Math.min(...amounts), Math.max(...amounts)] : [0, 0];
  const [width, height] = [frame.width - widest(yLabels) - 40, frame.height - 90];
  const hasRoom = width / xs.length > widest(texts) + 8 && height / ys.length > 16;
  const textAt = (amount: number) => texts[amounts.indexOf(amount)] ?? "";

  const option = {
    grid: gridOf(34),
    xAxis: categoryAxis(xLabels, labelOf(by), frame, fittedLabels(xLabels, by, width)),
    yAxis: { ...categoryAxis(yLabels, labelOf(down), frame), inverse: true, axisLine: { show: false } },
    visualMap: {
      type: "continuous",
      min: least === most ? least - 1 : least,
      max: most,
      inRange: { color: look.ramp },
      orient: "horizontal",
      top: 0,
      right: 4,
      itemWidth: 10,
      itemHeight: 110,
      hoverLink: false,
      text: [textAt(most), `${clip(labelOf(measure), 20)}   ${textAt(least)}`],
      textStyle: { color: look.muted, fontSize: 11 },
    },
    series: {
      type: "heatmap",
      progressive: 0,
      itemStyle: { borderColor: look.surface, borderWidth: 1 },
      label: { show: hasRoom, fontSize: 11, formatter: ({ dataIndex }: { dataIndex: number }) => texts[dataIndex] },
      data: rows.map((row, at) => ({
        value: [xs.indexOf(cellOf(row, by)), ys.indexOf(cellOf(row, down)), amounts[at]],
        label: { color: amounts[at]! - least >= (most - least) * 0.52 ? look.surface : look.text },
      })),
    },
  } as EChartsOption;

  return {
    option,
    tip: (_, at) => ({
      title: [by, down].map((column) => cellText(column, cellOf(rows[at]!, column))).join(", "),
      lines: [{ label: labelOf(measure), value: texts[at] ?? "" }],
    }),
    target: (_, at) => ({ cells: cellsOf(rows[at]!, [by, down]), measure: measure.name }),
  };
}
