import type { Figure } from "../../backend/generated";
import { startChart } from "./echarts";
import type { Size } from "./frame";
import { LIGHT, SYSTEM_FONT } from "./look";
import { plot } from "./plot";

/** The plot as an SVG element that scales, in the light theme, for paper or a file. */
export function stillPlot(figure: Figure, size: Size): SVGSVGElement {
  const holder = document.createElement("div");
  const chart = startChart(holder, size);
  try {
    chart.setOption(plot(figure, { ...size, look: LIGHT, font: SYSTEM_FONT, isStill: true }).option);
    const svg = holder.querySelector("svg")!.cloneNode(true) as SVGSVGElement;
    svg.removeAttribute("style");
    svg.setAttribute("viewBox", `0 0 ${size.width} ${size.height}`);
    return svg;
  } finally {
    chart.dispose();
  }
}
