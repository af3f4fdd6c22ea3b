import { ChevronDown, X } from "lucide-react";
import type { ReactNode } from "react";
import type { ReportParameter } from "../../backend/generated";
import { ValuePicker } from "../../builder/filter/ValuePicker";
import { IconButton } from "../../design/Button";
import { verbatim } from "../../design/Field";
import { Popover } from "../../design/Popover";
import { useTableColumns } from "../../tables/tableColumns";
import { DateRangeForm, rangeText } from "./DateRangeForm";

type InputProps = {
  parameter: ReportParameter;
  label: string;
  value: string;
  onValue: (value: string) => void;
  onEnter?: () => void;
};

export function ParameterInput({ parameter: { kind, from }, label, value, onValue, onEnter }: InputProps): ReactNode {
  if (kind === "text" || kind === "number") {
    return (
      <input
        className="input"
        aria-label={label}
        {...verbatim}
        placeholder="Any"
        inputMode={kind === "number" ? "decimal" : undefined}
        aria-invalid={kind === "number" && Number.isNaN(Number(value))}
        value={value}
        onChange={(event) => onValue(event.target.value)}
        onKeyDown={(event) => event.key === "Enter" && onEnter?.()}
      />
    );
  }
  const text = value === "" ? "Any" : kind === "dateRange" ? rangeText(value) : value;
  const trigger = (
    <button type="button" className={value ? "pill" : "pill unset"} aria-label={`${label}: ${text}`}>
      <span className="truncate">{text}</span>
      <ChevronDown className="push" />
    </button>
  );
  return (
    <div className="parameter-choice">
      <Popover label={label} trigger={trigger}>
        {(close) => {
          const choose = (chosen: string) => {
            onValue(chosen);
            close();
          };
          return kind === "list" ? (
            <ListValues from={from} value={value} onValue={choose} />
          ) : (
            <DateRangeForm value={value} onValue={choose} />
          );
        }}
      </Popover>
      {value && <IconButton icon={X} label={`Clear ${label}`} onClick={() => onValue("")} />}
    </div>
  );
}

function ListValues({
  from,
  value,
  onValue,
}: { from: string | null } & Pick<InputProps, "value" | "onValue">): ReactNode {
  const source = useTableColumns().find(({ path }) => path === from);
  if (!source) {
    const problem = from ? `There is no column ${from}.` : "This list has no column.";
    return <p className="picker-note">{problem} Choose one in the report’s settings.</p>;
  }
  return (
    <ValuePicker
      question={{ steps: [{ kind: "data", source: { kind: "table", name: source.table } }], timeZone: null }}
      column={source.name}
      parameters={{}}
      chosen={value ? [value] : []}
      onPick={(picked) => onValue(picked === value ? "" : picked)}
    />
  );
}
