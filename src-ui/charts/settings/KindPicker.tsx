import { ChartArea, ChartColumn, ChartLine, ChartNoAxesColumn, ChartPie, ChartScatter } from "lucide-react";
import { Grid3x3, Hash, Table, TableProperties, type LucideIcon } from "lucide-react";
import { Toolbar } from "radix-ui";
import type { ReactNode } from "react";
import type { ChartKind } from "../../backend/generated";
import { KIND_NAMES } from "../kinds";

export const KIND_ICONS: Record<ChartKind, LucideIcon> = {
  bar: ChartColumn,
  line: ChartLine,
  area: ChartArea,
  scatter: ChartScatter,
  histogram: ChartNoAxesColumn,
  pie: ChartPie,
  heatMap: Grid3x3,
  number: Hash,
  pivot: TableProperties,
  table: Table,
};

export function KindPicker({
  kind,
  onKind,
}: {
  kind: ChartKind | undefined;
  onKind: (kind: ChartKind) => void;
}): ReactNode {
  return (
    <Toolbar.Root className="kind-picker" aria-label="Kind of chart">
      {(Object.entries(KIND_ICONS) as [ChartKind, LucideIcon][]).map(([option, Icon]) => (
        <Toolbar.Button
          key={option}
          aria-label={KIND_NAMES[option]}
          title={KIND_NAMES[option]}
          aria-pressed={option === kind}
          onClick={() => option !== kind && onKind(option)}
        >
          <Icon />
          {option === kind && KIND_NAMES[option]}
        </Toolbar.Button>
      ))}
    </Toolbar.Root>
  );
}
