// Only the parts of ECharts that are drawn with.
import { BarChart, CustomChart, HeatmapChart, LineChart, PieChart, ScatterChart } from "echarts/charts";
import { GridComponent, LegendComponent, TooltipComponent, VisualMapContinuousComponent } from "echarts/components";
import { init, use as register, type EChartsType } from "echarts/core";
import { LabelLayout } from "echarts/features";
import { SVGRenderer } from "echarts/renderers";
import type { Size } from "./frame";

register([BarChart, CustomChart, HeatmapChart, LineChart, PieChart, ScatterChart]);
register([GridComponent, LegendComponent, TooltipComponent, VisualMapContinuousComponent, LabelLayout, SVGRenderer]);

export const startChart = (element: HTMLElement, size: Size): EChartsType =>
  init(element, null, { renderer: "svg", ...size });
