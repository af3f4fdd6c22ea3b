import type { ChartKind, Figure } from "../../backend/generated";
import { partOf } from "../columns";
import { plotOnAxes } from "./axes";
import type { Frame, Plotted, Tip } from "./frame";
import { plotHeatMap } from "./heatMap";
import { plotHistogram } from "./histogram";
import { plotPie } from "./pie";
import { plotScatter } from "./scatter";

export const isSheet = (kind: ChartKind): boolean => kind === "table" || kind === "pivot";

function plotKind(figure: Figure, frame: Frame): Plotted {
  const [[by], [measure]] = [partOf(figure, "by"), partOf(figure, "value")];
  if (!by || !measure) return { option: {}, tip: () => ({ title: "", lines: [] }), target: () => null };
  switch (figure.kind) {
    case "scatter":
      return plotScatter(figure, by, frame);
    case "histogram":
      return plotHistogram(figure, by, measure, frame);
    case "pie":
      return plotPie(figure, by, measure, frame);
    case "heatMap":
      return plotHeatMap(figure, by, measure, frame);
    default:
      return plotOnAxes(figure, by, frame);
  }
}

function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** Elements, since ECharts would read a string as HTML. */
function tipElement({ title, lines }: Tip): HTMLElement {
  const rows = lines.map(({ label, value, colour }) => {
    const swatch = element("span", "swatch");
    swatch.style.background = colour ?? "transparent";
    return element("div", "row", swatch, element("span", "truncate muted", label), element("span", "push", value));
  });
  return element(
    "div",
    "plot-tip",
    element("strong", "", title),
    ...(rows.length > 0 ? rows : [element("p", "muted", "Nothing to show")]),
  );
}

type Mark = { seriesIndex?: number; dataIndex: number };

export function plot(figure: Figure, frame: Frame): Plotted {
  const plotted = plotKind(figure, frame);
  const tooltip = {
    ...plotted.option.tooltip,
    show: !frame.isStill,
    confine: true,
    padding: 0,
    borderWidth: 0,
    transitionDuration: 0,
    backgroundColor: "transparent",
    extraCssText: "box-shadow: none",
    axisPointer: { lineStyle: { color: frame.look.axis }, z: 0 },
    formatter(marks: Mark | Mark[]) {
      const [mark] = [marks].flat();
      return mark ? tipElement(plotted.tip(mark.seriesIndex ?? 0, mark.dataIndex)) : "";
    },
  };
  const textStyle = { fontFamily: frame.font };
  return { ...plotted, option: { ...plotted.option, tooltip, textStyle, animation: false, useUTC: true } };
}
