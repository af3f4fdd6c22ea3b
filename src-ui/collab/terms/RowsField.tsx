import { Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import { Button, IconButton } from "../../design/Button";
import { TextField } from "../../design/Field";
import { useTyped } from "./useTyped";

type Rows = Record<string, string[]>;

type RowsProps = {
  /** What one row is. */
  noun: string;
  hint: string;
  /** The first is that of the row's name. */
  labels: string[];
  value: Rows;
  onChange: (value: Rows) => void;
};

const write = (rows: Rows) => Object.entries(rows).map(([name, cells]) => [name, ...cells]);

const read = (rows: string[][]): Rows =>
  Object.fromEntries(rows.flatMap(([name, ...cells]) => (name ? [[name, cells]] : [])));

/** Named rows of text. One with no name counts for nothing. */
export function RowsField({ noun, hint, labels, value, onChange }: RowsProps): ReactNode {
  const [rows, type] = useTyped(value, onChange, write, read);
  return (
    <div className="stack tight">
      {rows.map((row, at) => (
        <div key={at} className="field-row" role="group" aria-label={`${noun} ${at + 1}`}>
          {labels.map((label, cell) => (
            <TextField
              key={label}
              label={label}
              value={row[cell] ?? ""}
              onText={(text) => type(rows.with(at, row.with(cell, text)))}
            />
          ))}
          <IconButton icon={X} label={`Remove ${noun} ${at + 1}`} onClick={() => type(rows.toSpliced(at, 1))} />
        </div>
      ))}
      <div className="row">
        <Button icon={Plus} onClick={() => type([...rows, labels.map(() => "")])}>
          Add a {noun}
        </Button>
        <span className="muted small">{hint}</span>
      </div>
    </div>
  );
}
