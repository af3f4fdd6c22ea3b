import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { call } from "../../backend/call";
import type { Comparison, JoinCondition, JoinKind, StepSource } from "../../backend/generated";
import { unique } from "../../backend/names";
import { toastError } from "../../design/toasts";
import { AddPicker, columnChoices, ColumnPicker } from "../controls/ColumnPicker";
import { fresh, useFresh } from "../controls/fresh";
import { NameField } from "../controls/NameField";
import { RemoveButton } from "../controls/RemoveButton";
import { Select } from "../controls/Select";
import { useKeys } from "../controls/useKeys";
import { isUnchosen, type StepProps } from "../kinds";
import { useSetting } from "../setting";
import { SourceBody } from "../source/SourceBody";
import { SourcePicker } from "../source/SourcePicker";

const KINDS: Record<JoinKind, string> = {
  left: "Left join",
  inner: "Inner join",
  right: "Right join",
  full: "Full join",
  hasMatch: "Has a match in",
  hasNoMatch: "Has no match in",
};

const MEANINGS: Record<JoinKind, string> = {
  left: "Keeps every row so far.",
  inner: "Keeps only rows that match.",
  right: "Keeps every row of this source.",
  full: "Keeps every row of both.",
  hasMatch: "Keeps rows that match, and adds no columns.",
  hasNoMatch: "Keeps rows that do not match.",
};

const COMPARISONS: Record<Comparison, string> = { "=": "=", "<>": "≠", "<": "<", "<=": "≤", ">": ">", ">=": "≥" };

export function JoinStep({ step, outline, before, columns, isFresh, onChange }: StepProps<"join">): ReactNode {
  const { timeZone, parameters } = useSetting();
  const keys = useKeys(step.on);
  const taken = before.flatMap((other) => (other.kind === "join" ? [other.name] : []));
  const setOn = (on: JoinCondition[]) => onChange({ ...step, on });

  // The source and its keys arrive as one edit, so that one undo takes back both.
  const choose = useMutation({
    async mutationFn({ source, called }: { source: StepSource; called: string | null }) {
      const name = called === null && step.name ? step.name : unique(called?.replaceAll(".", " ") ?? "joined", taken);
      if (called === null) return { source, name };
      const question = { steps: [...before, { ...step, source, name, on: [] }], timeZone };
      const { steps } = await call("outline", { question, parameters });
      const on = steps.at(-1)?.suggested ?? [];
      return { source, name, on: on.length > 0 ? on : step.on };
    },
    onSuccess: (chosen) => onChange({ ...step, ...chosen }),
    onError: toastError,
  });

  const addsColumns = step.how !== "hasMatch" && step.how !== "hasNoMatch";
  const hasSource = !isUnchosen(step.source);
  return (
    <>
      <div className="clause">
        <Select label="Kind of join" value={step.how} labels={KINDS} onChange={(how) => onChange({ ...step, how })} />
        <SourcePicker
          source={step.source}
          startsOpen={isFresh}
          joinedTo={before}
          onChoose={(source, called) => choose.mutate({ source, called })}
        />
        {hasSource && addsColumns && (
          <>
            <span className="muted">as</span>
            <NameField
              label="Name of the join"
              name={step.name}
              taken={taken}
              onRename={(name) => onChange({ ...step, name })}
            />
          </>
        )}
        <span className="muted small">{MEANINGS[step.how]}</span>
      </div>
      <SourceBody source={step.source} outline={outline} onChange={(source) => onChange({ ...step, source })} />
      {step.on.map((on, at) => (
        <Match
          key={keys[at]}
          on={on}
          word={at === 0 ? "on" : "and"}
          left={columns}
          right={outline?.sourceColumns ?? []}
          onChange={(edited) => setOn(step.on.with(at, edited))}
          onRemove={() => setOn(step.on.toSpliced(at, 1))}
        />
      ))}
      {hasSource && (
        <div className="clause adder">
          <AddPicker
            label="Add a condition"
            choices={() =>
              columnChoices(columns, ({ id }) => setOn([...step.on, fresh({ left: id, is: "=", right: "" })]))
            }
          />
        </div>
      )}
    </>
  );
}

type Columns = StepProps<"join">["columns"];
type MatchProps = {
  on: JoinCondition;
  word: string;
  left: Columns;
  right: Columns;
  onChange: (on: JoinCondition) => void;
  onRemove: () => void;
};

function Match({ on, word, left, right, onChange, onRemove }: MatchProps): ReactNode {
  const isFresh = useFresh(on);
  return (
    <div className="clause">
      <span className="muted">{word}</span>
      <ColumnPicker
        label="Column so far"
        id={on.left}
        columns={left}
        onChoose={({ id }) => onChange({ ...on, left: id })}
      />
      <Select label="Comparison" value={on.is} labels={COMPARISONS} onChange={(is) => onChange({ ...on, is })} />
      <ColumnPicker
        label="Column of the source"
        id={on.right}
        columns={right}
        startsOpen={isFresh}
        onChoose={({ id }) => onChange({ ...on, right: id })}
      />
      <RemoveButton label="Remove this condition" onRemove={onRemove} />
    </div>
  );
}
