import type { ReactNode } from "react";
import type { Condition, Measure, Show } from "../../backend/generated";
import { Checkbox } from "../../design/Field";
import { Menu, type MenuItem } from "../../design/Menu";
import { ColumnPicker } from "../controls/ColumnPicker";
import { fresh, useFresh } from "../controls/fresh";
import { NameField } from "../controls/NameField";
import { NumberField } from "../controls/NumberField";
import { RemoveButton } from "../controls/RemoveButton";
import { Select } from "../controls/Select";
import { Conditions, type Scope } from "../filter/Conditions";
import { isNumber } from "../kinds";
import { editedMeasure, fitsTotal, TOTALS } from "./naming";

const SHOWS: Record<Show, string> = {
  share: "Share of total",
  running: "Running total",
  change: "Change from the previous period",
  percentChange: "Percent change from the previous period",
};

type RowProps = {
  measure: Measure;
  scope: Scope;
  taken: string[];
  /** A join repeats its column. */
  isRepeated: boolean;
  onChange: (measure: Measure) => void;
  onRemove: () => void;
};

export function MeasureRow({ measure, scope, taken, isRepeated, onChange, onRemove }: RowProps): ReactNode {
  const { total, column, only, show } = measure;
  const { columns } = scope;
  const isFresh = useFresh(measure);
  const edit = (change: Partial<Measure>) => onChange(editedMeasure(measure, change, columns, taken));
  const countsRows = total === "count" && column === null;

  const options: MenuItem[] = [
    {
      label: "Only some rows",
      checked: only !== null,
      run: () => edit({ only: only ? null : fresh<Condition>({ kind: "all", of: [] }) }),
    },
    {
      label: "Count a column’s values",
      checked: !countsRows,
      run: total === "count" && (() => edit({ column: countsRows ? (columns[0]?.id ?? null) : null })),
    },
  ];
  const shows = (Object.keys(SHOWS) as Show[]).map((option) => ({
    label: SHOWS[option],
    checked: show === option,
    run: () => edit({ show: show === option ? null : option }),
  }));

  return (
    <div className="conditions" role="group" aria-label={`Measure ${measure.name}`}>
      <div className="clause">
        <Select label="Total" value={total} labels={TOTALS} onChange={(total) => edit({ total })} />
        {total === "percentile" && (
          <NumberField
            label="Percent"
            value={measure.percent ?? 0}
            most={100}
            fractional
            onChange={(percent) => edit({ percent })}
          />
        )}
        <span className="muted">{countsRows ? "of rows" : "of"}</span>
        {!countsRows && (
          <ColumnPicker
            label="Column"
            id={column ?? ""}
            columns={columns}
            fits={(column) => fitsTotal(total, column)}
            startsOpen={isFresh}
            onChoose={({ id }) => edit({ column: id })}
          />
        )}
        {total === "correlation" && (
          <>
            <span className="muted">with</span>
            <ColumnPicker
              label="Second column"
              id={measure.with ?? ""}
              columns={columns}
              fits={isNumber}
              onChoose={({ id }) => edit({ with: id })}
            />
          </>
        )}
        {show && <Select label="Shown as" value={show} labels={SHOWS} onChange={(show) => edit({ show })} />}
        <span className="clause-end">
          <span className="muted">as</span>
          <NameField
            label="Name of the measure"
            name={measure.name}
            taken={taken}
            onRename={(name) => onChange({ ...measure, name })}
          />
          <Menu label="Options of this measure" sections={[options, shows]} />
          <RemoveButton label="Remove this measure" onRemove={onRemove} />
        </span>
      </div>
      {only && <Only condition={only} scope={scope} onChange={(only) => edit({ only })} />}
      {(isRepeated || measure.once) && (
        <div className="clause">
          <Checkbox checked={measure.once} onToggle={(once) => edit({ once })}>
            Count each row once
          </Checkbox>
        </div>
      )}
    </div>
  );
}

function Only(props: { condition: Condition; scope: Scope; onChange: (only: Condition) => void }): ReactNode {
  const isFresh = useFresh(props.condition);
  return (
    <div className="conditions nested">
      <span className="muted small">Only the rows where</span>
      <Conditions {...props} startsOpen={isFresh} />
    </div>
  );
}
