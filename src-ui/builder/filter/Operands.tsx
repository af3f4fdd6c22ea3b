import { ChevronDown } from "lucide-react";
import { Fragment, useState, type ReactNode } from "react";
import type { Operand, StepColumn } from "../../backend/generated";
import { Menu, type MenuItem } from "../../design/Menu";
import { Popover } from "../../design/Popover";
import { toggled } from "../../design/toggled";
import { parameterName } from "../edits/parameters";
import { isTime } from "../kinds";
import { useSetting } from "../setting";
import { rangeEnds, rangeOf, valueCount, withValue, type ColumnTest } from "./checks";
import type { Scope } from "./Conditions";
import { OperandField, ParameterField } from "./OperandField";
import { ValuePicker } from "./ValuePicker";

type OperandsProps = {
  condition: ColumnTest;
  column: StepColumn | undefined;
  scope: Scope;
  onChange: (values: Operand[]) => void;
};

const isWritten = (value: Operand) => typeof value === "string";

/** What a column is compared with: values, parameters or other columns. */
export function Operands(props: OperandsProps): ReactNode {
  const { condition, column, scope, onChange } = props;
  const { values } = condition;
  // Fields that have been asked for and are still empty.
  const [fields, setFields] = useState(1);
  const count = valueCount(condition.test);
  const name = parameterName(column?.heading ?? condition.column);
  if (count === 0) return null;

  const range = count === 2 ? rangeOf(values) : null;
  if (range !== null) {
    return (
      <span className="operand">
        <ParameterField
          label="Name of the range parameter"
          name={range}
          onRename={(name) => onChange(rangeEnds(name))}
        />
        <Menu label="Compare with" icon={ChevronDown} sections={[[{ label: "Two values", run: () => onChange([]) }]]} />
      </span>
    );
  }

  if (count === "many" && column?.kind === "text" && values.every(isWritten)) {
    const instead: MenuItem[] = [
      { label: "A parameter", run: () => onChange([{ parameter: name }]) },
      { label: "Another column", run: () => onChange([{ column: "" }]) },
    ];
    return (
      <span className="operand">
        <ValueList {...props} chosen={values} />
        <Menu label="Compare with" icon={ChevronDown} sections={[instead]} />
      </span>
    );
  }

  const length = count === "many" ? Math.max(values.length, fields) : count;
  return Array.from({ length }, (_, at) => {
    const value = values[at] ?? "";
    const set = (to: Operand) => onChange(withValue(values, at, to));
    const isTimestamp = column && isTime(column) && column.kind !== "date";
    const kinds: MenuItem[] = [
      { label: "A value", run: !isWritten(value) && (() => set("")) },
      {
        label: "A date and a time",
        run: isTimestamp && isWritten(value) && value.length === 10 && (() => set(`${value}T00:00:00`)),
      },
      { label: "A parameter", run: () => set({ parameter: length === 1 ? name : `${name}_${at + 1}` }) },
      {
        label: "A date range parameter",
        run: count === 2 && column && isTime(column) && (() => onChange(rangeEnds(name))),
      },
      { label: "Another column", run: () => set({ column: "" }) },
    ];
    const remove = () => {
      setFields(length - 1);
      onChange(values.toSpliced(at, 1));
    };
    const listing: MenuItem[] = [
      { label: "Add another value", run: count === "many" && (() => setFields(length + 1)) },
      { label: "Remove this value", run: count === "many" && length > 1 && remove },
    ];
    const label = count === 2 ? ["From", "To"][at]! : at === 0 ? "Value" : `Value ${at + 1}`;
    return (
      <Fragment key={at}>
        {at > 0 && <span className="muted">{count === 2 ? "and" : "or"}</span>}
        <span className="operand">
          <OperandField label={label} value={value} column={column} columns={scope.columns} onChange={set} />
          <Menu label="Compare with" icon={ChevronDown} sections={[kinds, listing]} />
        </span>
      </Fragment>
    );
  });
}

const NAMED_VALUES = 3;

function ValueList({ condition, scope, chosen, onChange }: OperandsProps & { chosen: string[] }): ReactNode {
  const { timeZone, parameters } = useSetting();
  const named = chosen.slice(0, NAMED_VALUES).map((value) => value || "empty text");
  const more = chosen.length > NAMED_VALUES ? ` and ${chosen.length - NAMED_VALUES} more` : "";
  const text = chosen.length > 0 ? named.join(", ") + more : "Choose values";
  const trigger = (
    <button type="button" className={chosen.length > 0 ? "pill" : "pill unset"} aria-label={`Values: ${text}`}>
      <span className="truncate">{text}</span>
    </button>
  );
  return (
    <Popover label={`Values of ${condition.column}`} trigger={trigger}>
      {() => (
        <ValuePicker
          question={{ steps: scope.before, timeZone }}
          column={condition.column}
          parameters={parameters}
          chosen={chosen}
          onPick={(value) => onChange(toggled(chosen, value, !chosen.includes(value)))}
        />
      )}
    </Popover>
  );
}
