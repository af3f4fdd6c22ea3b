import type { ReactNode } from "react";
import type { Chart, FigureColumn } from "../../backend/generated";
import { Checkbox } from "../../design/Field";
import { SelectField } from "../../design/SelectField";
import { toggled } from "../../design/toggled";
import { SensitivityIcon } from "../../sensitivity/Sensitivity";
import { isNumeric } from "../columns";
import { ColumnSettings } from "./ColumnSettings";
import { styleOf, withBy, withSeries, withStyle } from "./edits";
import { canGoBy, PARTS } from "./parts";

type SettingsProps = { chart: Chart; columns: FigureColumn[]; onChart: (chart: Chart) => void };

export function ChartSettings({ chart, columns: all, onChart }: SettingsProps): ReactNode {
  const parts = PARTS[chart.kind];
  // A margin is drawn with its value, and is never chosen.
  const columns = all.filter(({ part }) => part !== "margin");
  const groups = [...chart.by, ...(chart.series === null ? [] : [chart.series])];
  const numbers = columns.filter((column) => isNumeric(column) && !groups.includes(column.name));
  const styled = all.filter(({ name }) => chart.kind === "table" || [...groups, ...chart.values].includes(name));
  return (
    <div className="chart-settings stack" role="group" aria-label="Chart settings" tabIndex={0}>
      {parts.by && (
        <Part
          label={parts.by}
          isMany={parts.manyBy}
          columns={columns.filter((column) => canGoBy(chart.kind, column))}
          chosen={chart.by}
          onChoose={(by) => onChart(withBy(chart, by))}
        />
      )}
      {parts.series && (
        <Part
          label={parts.series}
          none={parts.needsSeries ? undefined : "None"}
          columns={columns}
          chosen={chart.series === null ? [] : [chart.series]}
          onChoose={([series]) => onChart(withSeries(chart, series ?? null))}
        />
      )}
      {parts.values && (
        <Part
          label={parts.values}
          isMany={parts.manyValues && (chart.series === null || chart.kind === "pivot")}
          none={chart.kind === "histogram" ? "Count of rows" : undefined}
          columns={chart.kind === "number" ? columns : numbers}
          chosen={chart.values}
          onChoose={(values) => onChart({ ...chart, values })}
        />
      )}
      {parts.stacks && (
        <Checkbox checked={chart.stacked} onToggle={(stacked) => onChart({ ...chart, stacked })}>
          Stacked
        </Checkbox>
      )}
      <div>
        <h3 className="label">Labels and formats</h3>
        {styled.map((column, at) => (
          <ColumnSettings
            key={at}
            kind={chart.kind}
            column={column}
            style={styleOf(chart, column.name) ?? column.style}
            onStyle={(style) => onChart(withStyle(chart, column.name, style))}
          />
        ))}
      </div>
    </div>
  );
}

type PartProps = {
  label: string;
  isMany?: boolean;
  /** What it is called to choose no column, where that is allowed. */
  none?: string;
  columns: FigureColumn[];
  chosen: string[];
  onChoose: (names: string[]) => void;
};

function Part({ label, isMany, none, columns, chosen, onChoose }: PartProps): ReactNode {
  const names = columns.map(({ name }) => name);
  if (!isMany) {
    const options = [...(none ? [["", none] as const] : []), ...names.map((name) => [name, name] as const)];
    return (
      <SelectField
        label={label}
        value={chosen[0] ?? ""}
        options={options}
        onChoose={(name) => onChoose(name ? [name] : [])}
      />
    );
  }
  return (
    <fieldset className="stack tight">
      <legend>{label}</legend>
      {[...new Set([...names, ...chosen])].map((name) => (
        <Checkbox key={name} checked={chosen.includes(name)} onToggle={(isOn) => onChoose(toggled(chosen, name, isOn))}>
          <span className="truncate">{names.includes(name) ? name : `${name} (missing)`}</span>
          {columns.find((column) => column.name === name)?.rawHigh && <SensitivityIcon level="high" />}
        </Checkbox>
      ))}
    </fieldset>
  );
}
