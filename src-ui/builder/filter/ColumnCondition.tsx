import type { ReactNode } from "react";
import { ColumnPicker } from "../controls/ColumnPicker";
import { Select } from "../controls/Select";
import { checkOf, checksFor, labelsFor, withCheck, withColumn, type OnColumn } from "./checks";
import type { Scope } from "./Conditions";
import { Operands } from "./Operands";
import { RelativeDates } from "./RelativeDates";

type ConditionProps = { condition: OnColumn; scope: Scope; isFresh: boolean; onChange: (condition: OnColumn) => void };

export function ColumnCondition({ condition, scope, isFresh, onChange }: ConditionProps): ReactNode {
  const column = scope.columns.find(({ id }) => id === condition.column);
  return (
    <>
      <ColumnPicker
        label="Column"
        id={condition.column}
        columns={scope.columns}
        onChoose={(chosen) => onChange(withColumn(condition, column, chosen))}
      />
      <Select
        label="Test"
        value={checkOf(condition)}
        labels={labelsFor(column)}
        offered={checksFor(column)}
        autoFocus={isFresh}
        onChange={(check) => onChange(withCheck(condition, check))}
      />
      {condition.kind === "relative" ? (
        <RelativeDates condition={condition} onChange={onChange} />
      ) : (
        <Operands
          condition={condition}
          column={column}
          scope={scope}
          onChange={(values) => onChange({ ...condition, values })}
        />
      )}
    </>
  );
}
