import { ChevronDown, Plus } from "lucide-react";
import type { ReactNode } from "react";
import type { StepColumn, ValueKind } from "../../backend/generated";
import { Button } from "../../design/Button";
import { Popover } from "../../design/Popover";
import { closing, SearchList, type Choice } from "../../design/SearchList";
import { SensitivityIcon } from "../../sensitivity/Sensitivity";

const KINDS: Record<ValueKind, string> = {
  text: "text",
  integer: "integer",
  number: "number",
  boolean: "true or false",
  date: "date",
  timestamp: "timestamp",
  zonedTimestamp: "timestamp",
  other: "",
};

export function columnChoices(columns: StepColumn[], onChoose: (column: StepColumn) => void): Choice[] {
  return columns.map((column) => ({
    label: column.id,
    icon: column.sensitivity ? <SensitivityIcon level={column.sensitivity} /> : <span className="icon-space" />,
    note: KINDS[column.kind],
    choose: () => onChoose(column),
  }));
}

type PickerProps = {
  label: string;
  /** Empty until one is chosen. */
  id: string;
  columns: StepColumn[];
  fits?: (column: StepColumn) => boolean;
  startsOpen?: boolean;
  onChoose: (column: StepColumn) => void;
};

export function ColumnPicker({ label, id, columns, fits = () => true, startsOpen, onChoose }: PickerProps): ReactNode {
  const column = columns.find((column) => column.id === id);
  const state = id === "" ? "unset" : column || columns.length === 0 ? "" : "lost";
  const text = id || "Choose a column";
  const trigger = (
    <button type="button" className={`pill ${state}`} aria-label={`${label}: ${text}`}>
      {column?.sensitivity && <SensitivityIcon level={column.sensitivity} />}
      <span className="truncate">{text}</span>
      <ChevronDown />
    </button>
  );
  return (
    <Popover label={label} trigger={trigger} startsOpen={startsOpen}>
      {(close) => (
        <SearchList label="Find a column" choices={closing(columnChoices(columns.filter(fits), onChoose), close)} />
      )}
    </Popover>
  );
}

type AddProps = { label: string; prompt?: string; startsOpen?: boolean; choices: () => Choice[] };

/** Adds a row to a step, beginning with a choice. */
export function AddPicker({ label, prompt = "Find a column", startsOpen, choices }: AddProps): ReactNode {
  const trigger = (
    <Button tone="quiet" className="add" icon={Plus}>
      {label}
    </Button>
  );
  return (
    <Popover label={label} trigger={trigger} startsOpen={startsOpen}>
      {(close) => <SearchList label={prompt} choices={closing(choices(), close)} />}
    </Popover>
  );
}
