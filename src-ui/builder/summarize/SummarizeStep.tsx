import type { ReactNode } from "react";
import type { Condition, Group, Measure, Total } from "../../backend/generated";
import type { Choice } from "../../design/SearchList";
import { AddPicker, columnChoices } from "../controls/ColumnPicker";
import { fresh } from "../controls/fresh";
import { useKeys } from "../controls/useKeys";
import type { StepProps } from "../kinds";
import { GroupRow } from "./GroupRow";
import { MeasureRow } from "./MeasureRow";
import { newGroup, newMeasure, TOTALS } from "./naming";

/** What a measure's options can make of any total, offered by name since that is how it is looked for. */
const RECIPES: [string, Total, () => Partial<Measure>][] = [
  ["Count where…", "count", () => ({ only: fresh<Condition>({ kind: "all", of: [] }) })],
  ["Sum where…", "sum", () => ({ only: { kind: "all", of: [] } })],
  ["Share of total", "count", () => ({ show: "share" })],
  ["Running total", "sum", () => ({ show: "running" })],
  ["Change from the previous period", "sum", () => ({ show: "change" })],
];

export function SummarizeStep({
  step,
  outline,
  before,
  columns,
  isFresh,
  onChange,
}: StepProps<"summarize">): ReactNode {
  const { by, measures } = step;
  const measureKeys = useKeys(measures);
  const groupKeys = useKeys(by);
  const setMeasures = (measures: Measure[]) => onChange({ ...step, measures });
  const setGroups = (by: Group[]) => onChange({ ...step, by });
  const namesBesides = (part?: Group | Measure) =>
    [...by, ...measures].filter((other) => other !== part).map(({ name }) => name);

  const add = (total: Total, change: Partial<Measure> = {}) =>
    setMeasures([...measures, fresh(newMeasure(total, change, columns, namesBesides()))]);
  const measureChoices = (): Choice[] => [
    ...(Object.keys(TOTALS) as Total[]).map((total) => ({ label: TOTALS[total], choose: () => add(total) })),
    ...RECIPES.map(([label, total, change]) => ({
      label,
      group: "Conditional and relative",
      choose: () => add(total, change()),
    })),
  ];

  return (
    <>
      {measures.map((measure, at) => (
        <MeasureRow
          key={measureKeys[at]}
          measure={measure}
          scope={{ before, columns }}
          taken={namesBesides(measure)}
          isRepeated={outline?.repeatedMeasures.includes(at) ?? false}
          onChange={(edited) => setMeasures(measures.with(at, edited))}
          onRemove={() => setMeasures(measures.toSpliced(at, 1))}
        />
      ))}
      {by.map((group, at) => (
        <GroupRow
          key={groupKeys[at]}
          group={group}
          columns={columns}
          taken={namesBesides(group)}
          onChange={(edited) => setGroups(by.with(at, edited))}
          onRemove={() => setGroups(by.toSpliced(at, 1))}
        />
      ))}
      <div className="clause">
        <AddPicker label="Add a measure" prompt="Find a measure" startsOpen={isFresh} choices={measureChoices} />
        <AddPicker
          label="Group by"
          choices={() =>
            columnChoices(columns, (column) => setGroups([...by, newGroup(column, columns, namesBesides())]))
          }
        />
      </div>
    </>
  );
}
