import type { ReactNode } from "react";
import type { OutputRule } from "../../backend/generated";
import { CountField } from "../../design/CountField";
import { SelectField } from "../../design/SelectField";
import { AmountField } from "./fields";
import { RowsField } from "./RowsField";

const RULES: Record<OutputRule["kind"], { label: string; effect: string; usual: OutputRule }> = {
  groups: {
    label: "Large groups only",
    effect: "Exact figures, with small groups left out.",
    usual: { kind: "groups", least: 10 },
  },
  private: {
    label: "Differential privacy",
    effect: "Counts, sums and averages with noise. Each table that it reads needs a person column and budgets.",
    usual: { kind: "private", epsilon: 1, delta: 1e-9, groups: 1, rows: 1, clamps: {} },
  },
  aggregates: {
    label: "Aggregates only",
    effect: "Exact figures, even for a group of one person.",
    usual: { kind: "aggregates" },
  },
  rows: { label: "Any rows", effect: "Whatever the query gives, single people’s rows too.", usual: { kind: "rows" } },
};

type RuleProps<Rule> = { rule: Rule; onChange: (rule: OutputRule) => void };

export function RuleFields({ label, rule, onChange }: RuleProps<OutputRule> & { label: string }): ReactNode {
  return (
    <>
      <div className="field-row">
        <SelectField
          label={label}
          value={rule.kind}
          options={Object.values(RULES).map(({ label, usual }) => [usual.kind, label])}
          hint={RULES[rule.kind].effect}
          onChoose={(kind) => onChange(RULES[kind].usual)}
        />
        {rule.kind === "groups" && (
          <CountField
            label="Fewest people in a group"
            value={rule.least || undefined}
            onCount={(least = 0) => onChange({ ...rule, least })}
          />
        )}
      </div>
      {rule.kind === "private" && <PrivacyFields rule={rule} onChange={onChange} />}
    </>
  );
}

function PrivacyFields({ rule, onChange }: RuleProps<Extract<OutputRule, { kind: "private" }>>): ReactNode {
  return (
    <>
      <div className="field-row">
        <AmountField
          label="ε for each run"
          hint="More is less noise, and less privacy."
          value={rule.epsilon}
          onChange={(epsilon) => onChange({ ...rule, epsilon })}
        />
        <AmountField
          label="δ for each run"
          hint="1e-9 is usual."
          value={rule.delta}
          onChange={(delta) => onChange({ ...rule, delta })}
        />
        <CountField
          label="Groups for a person"
          hint="The most in which one person counts."
          value={rule.groups || undefined}
          onCount={(groups = 0) => onChange({ ...rule, groups })}
        />
        <CountField
          label="Rows in each group"
          hint="The most that count, for one person."
          value={rule.rows || undefined}
          onCount={(rows = 0) => onChange({ ...rule, rows })}
        />
      </div>
      <RowsField
        noun="clamp"
        hint="Holds a summed column to a narrower range, for less noise."
        labels={["Column", "Least", "Greatest"]}
        value={rule.clamps}
        onChange={(clamps) => onChange({ ...rule, clamps: clamps as typeof rule.clamps })}
      />
    </>
  );
}
