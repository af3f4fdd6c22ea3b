import "./schemes.css";
import { useQuery } from "@tanstack/react-query";
import { Gauge, ShieldCheck } from "lucide-react";
import { useState, type ReactNode } from "react";
import { call } from "../backend/call";
import type { ColumnDesign, DesignInfo, MeterReading, TableInfo } from "../backend/generated";
import { Button } from "../design/Button";
import { ErrorNotice } from "../design/Notice";
import { plural } from "../design/quantities";
import { Empty } from "../design/states";
import { withCode } from "../design/withCode";
import { MakeSafer } from "../rework/MakeSafer";
import { SensitivityIcon } from "../sensitivity/Sensitivity";
import { useIsBusy } from "../tasks/tasks";
import { AttackBar } from "./AttackBar";
import { storedAs } from "./schemes";

/** How much the textbook attacks would recover of each column that shows equality or order. */
export function MeterSheet({ table, design }: { table: TableInfo; design: DesignInfo }): ReactNode {
  const metered = design.columns.filter(({ metered }) => metered);
  if (metered.length === 0) {
    return (
      <Empty icon={Gauge} title="Nothing to measure">
        No encrypted column of this table shows which of its values are equal or larger.
      </Empty>
    );
  }
  return (
    <div className="stack">
      <p className="muted">
        These columns show which values are equal or larger, and that can give the values away. Measuring one runs a
        query at {table.site} that counts its values, and tries the known attacks on this computer.
      </p>
      <table className="sheet meter-sheet" aria-label="Leakage meter">
        <thead>
          <tr>
            <th>Column</th>
            <th>What could be recovered</th>
            <th>The safer choice</th>
          </tr>
        </thead>
        <tbody>
          {metered.map((column) => (
            <Row key={column.column} table={table} design={column} />
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Row({ table, design: { column, sensitivity } }: { table: TableInfo; design: ColumnDesign }): ReactNode {
  const { data, error, isFetching, refetch } = useQuery({
    // A reading holds until the table changes.
    queryKey: ["meter", table.name, table.version, table.updatedAt, column],
    queryFn: () => call("meter", { table: table.name, column }),
    enabled: false,
  });
  return (
    <tr>
      <th scope="row">
        <span className="row">
          <SensitivityIcon level={sensitivity} />
          {column}
        </span>
        <div className="muted small">{storedAs(table.design, column).join(" · ")}</div>
      </th>
      <td aria-live="polite">
        {data ? (
          <Attacks reading={data} />
        ) : (
          <div className="row">
            <Button icon={Gauge} aria-label={`Measure ${column}`} busy={isFetching} onClick={() => void refetch()}>
              Measure
            </Button>
            <ErrorNotice error={error} />
          </div>
        )}
      </td>
      <td>{data && <Safer table={table} reading={data} />}</td>
    </tr>
  );
}

function Attacks({ reading: { attacks, rows, distinct } }: { reading: MeterReading }): ReactNode {
  return (
    <div className="stack tight">
      {attacks.map((attack) => (
        <AttackBar key={attack.name} attack={attack} />
      ))}
      {attacks.length === 0 && <p>These attacks find nothing to work on.</p>}
      <p className="muted small">
        {plural(distinct, "distinct value")} in {plural(rows, "row")}.
      </p>
    </div>
  );
}

function Safer({ table, reading: { column, safer } }: { table: TableInfo; reading: MeterReading }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const isBusy = useIsBusy(table.name);
  if (!safer) return <p className="muted">None is offered for this column.</p>;
  return (
    <div className="stack tight">
      <p>{withCode(safer.words)}</p>
      {table.owner === null ? (
        <Button icon={ShieldCheck} aria-label={`Make safer: ${column}`} disabled={isBusy} onClick={() => setOpen(true)}>
          Make safer
        </Button>
      ) : (
        <p className="muted small">Only the table’s owner can change it.</p>
      )}
      {isOpen && <MakeSafer table={table} column={column} safer={safer} onClose={() => setOpen(false)} />}
    </div>
  );
}
