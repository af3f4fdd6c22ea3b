import { useState, type ReactNode } from "react";
import type { Unit } from "../../backend/generated";
import { NumberField } from "../controls/NumberField";
import { Select } from "../controls/Select";
import type { Relative } from "./checks";
import { offsetsOf, spanOf, type SpanKind } from "./spans";

const SPANS: Record<SpanKind, string> = {
  last: "the last",
  this: "this",
  thisAndLast: "this and the last",
  next: "the next",
  offsets: "the span from",
};
const ONE: Record<Unit, string> = {
  hour: "hour",
  day: "day",
  week: "week",
  month: "month",
  quarter: "quarter",
  year: "year",
};
const MANY = Object.fromEntries(Object.keys(ONE).map((unit) => [unit, `${unit}s`])) as Record<Unit, string>;
const FARTHEST = 99_999;

export function RelativeDates({
  condition,
  onChange,
}: {
  condition: Relative;
  onChange: (to: Relative) => void;
}): ReactNode {
  // Offsets that are being typed may pass through a span that has a name.
  const [wantsOffsets, setWantsOffsets] = useState(spanOf(condition).kind === "offsets");
  const { length, kind: named } = spanOf(condition);
  const kind = wantsOffsets ? "offsets" : named;
  const edit = (change: Partial<Relative>) => onChange({ ...condition, ...change });
  const range = { least: -FARTHEST, most: FARTHEST };
  return (
    <>
      <Select
        label="Span"
        value={kind}
        labels={SPANS}
        onChange={(kind) => {
          setWantsOffsets(kind === "offsets");
          if (kind !== "offsets") edit(offsetsOf(kind, length));
        }}
      />
      {kind === "offsets" ? (
        <>
          <NumberField
            label="First period, counted from now"
            value={condition.from}
            {...range}
            onChange={(from) => edit({ from })}
          />
          <span className="muted">to</span>
          <NumberField
            label="Last period, counted from now"
            value={condition.to}
            {...range}
            onChange={(to) => edit({ to })}
          />
        </>
      ) : (
        kind !== "this" && (
          <NumberField
            label="Number of periods"
            value={length}
            least={1}
            most={FARTHEST}
            onChange={(to) => edit(offsetsOf(kind, to))}
          />
        )
      )}
      <Select
        label="Period"
        value={condition.unit}
        labels={kind !== "offsets" && length === 1 ? ONE : MANY}
        offered={["day", "week", "month", "quarter", "year"]}
        onChange={(unit) => edit({ unit })}
      />
      {kind === "offsets" && <span className="muted">from now</span>}
    </>
  );
}
