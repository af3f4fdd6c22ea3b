import type { ChartKind, ColumnStyle, Figure, FigureColumn, FigurePart, ValueKind } from "../backend/generated";
import { NO_STYLE } from "./settings/edits";

export function column(name: string, part: FigurePart, kind: ValueKind, style?: Partial<ColumnStyle>): FigureColumn {
  return { name, part, kind, style: { ...NO_STYLE, ...style }, period: null, partial: [], total: null, rawHigh: false };
}

export function figure(kind: ChartKind, columns: FigureColumn[], rows: Figure["rows"]): Figure {
  return { kind, stacked: false, columns, rows, rest: null, notes: [] };
}
