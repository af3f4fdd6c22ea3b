import { ArrowLeft, ArrowRight, ListChecks, Trash2 } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { Kept, StepColumn } from "../../backend/generated";
import { Button, IconButton } from "../../design/Button";
import { Popover } from "../../design/Popover";
import { count } from "../../design/quantities";
import { SensitivityIcon } from "../../sensitivity/Sensitivity";
import { AddPicker, columnChoices, ColumnPicker } from "../controls/ColumnPicker";
import { NameField } from "../controls/NameField";
import { useKeys } from "../controls/useKeys";
import { moved } from "../edits/places";
import type { StepProps } from "../kinds";

/** Hundreds of them would bury the other steps, and make each edit slow. */
const SHOWN_AT_FIRST = 30;

export function ColumnsStep({ step, columns, isFresh, onChange }: StepProps<"columns">): ReactNode {
  const { keep } = step;
  const keys = useKeys(keep);
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll ? keep : keep.slice(0, SHOWN_AT_FIRST);
  const setKept = (keep: Kept[]) => onChange({ ...step, keep });
  const add = (added: StepColumn[]) => setKept([...keep, ...added.map(({ id }) => ({ column: id, name: null }))]);

  function choices() {
    const rest = columns.filter(({ id }) => !keep.some(({ column }) => column === id));
    const all = { label: "All the rest", icon: <ListChecks className="muted" />, choose: () => add(rest) };
    return [...(rest.length > 1 ? [all] : []), ...columnChoices(rest, (column) => add([column]))];
  }

  return (
    <div className="clause">
      {shown.map((kept, at) => (
        <KeptColumn key={keys[at]} keep={keep} at={at} kept={kept} columns={columns} onChange={setKept} />
      ))}
      {shown.length < keep.length && (
        <Button tone="quiet" onClick={() => setShowsAll(true)}>
          Show {count(keep.length - shown.length)} more
        </Button>
      )}
      <AddPicker label="Add a column" startsOpen={isFresh} choices={choices} />
    </div>
  );
}

type KeptProps = { keep: Kept[]; at: number; kept: Kept; columns: StepColumn[]; onChange: (keep: Kept[]) => void };

function KeptColumn({ keep, at, kept, columns, onChange }: KeptProps): ReactNode {
  const column = columns.find(({ id }) => id === kept.column);
  const text = kept.name === null ? kept.column : `${kept.column} as ${kept.name}`;
  const edit = (change: Partial<Kept>) => onChange(keep.with(at, { ...kept, ...change }));
  const trigger = (
    <button
      type="button"
      className={column || columns.length === 0 ? "pill" : "pill lost"}
      aria-label={`Column: ${text}`}
    >
      {column?.sensitivity && <SensitivityIcon level={column.sensitivity} />}
      <span className="truncate">{text}</span>
    </button>
  );
  return (
    <Popover label={kept.column} trigger={trigger}>
      {() => (
        <div className="picker-form stack tight">
          <div className="clause">
            <ColumnPicker
              label="Column to keep"
              id={kept.column}
              columns={columns}
              onChoose={({ id }) => edit({ column: id })}
            />
            <span className="muted">as</span>
            <NameField
              label="Name of the column"
              name={kept.name ?? kept.column}
              taken={keep.toSpliced(at, 1).map(({ column, name }) => name ?? column)}
              onRename={(name) => edit({ name: name === kept.column ? null : name })}
            />
          </div>
          <div className="row">
            <IconButton
              icon={ArrowLeft}
              label="Move earlier"
              disabled={at === 0}
              onClick={() => onChange(moved(keep, at, at - 1))}
            />
            <IconButton
              icon={ArrowRight}
              label="Move later"
              disabled={at === keep.length - 1}
              onClick={() => onChange(moved(keep, at, at + 1))}
            />
            <Button className="push" icon={Trash2} onClick={() => onChange(keep.toSpliced(at, 1))}>
              Leave out
            </Button>
          </div>
        </div>
      )}
    </Popover>
  );
}
