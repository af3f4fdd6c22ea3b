import { useState, type ReactNode } from "react";
import type { NetworkTerms, VertexProgram } from "../../../backend/generated";
import { CountField } from "../../../design/CountField";
import { SelectField } from "../../../design/SelectField";
import { BudgetFields, UPDATES } from "../../terms/BudgetFields";
import { AmountField } from "../../terms/fields";
import { spokenAmount } from "../amounts";
import { ProgramField } from "../ProgramField";
import { withProgram } from "./edits";

type ProgramProps = {
  network: NetworkTerms;
  /** Terms that were written as text may name none. */
  program: VertexProgram | undefined;
  onChange: (change: Partial<NetworkTerms>) => void;
};

export function ProgramForm({ network, program, onChange }: ProgramProps): ReactNode {
  // Arrow keys choose each program in passing, which must not cost the mappings and amounts of the first.
  const [setAside, putAside] = useState<Record<string, NetworkTerms>>({});

  function choose(to: VertexProgram): void {
    const { iterations, budget, updates } = network;
    putAside({ ...setAside, [network.program]: network });
    onChange({ ...(setAside[to.name] ?? withProgram(network, program, to)), iterations, budget, updates });
  }

  function amount(key: "unit" | "largest" | "protects" | "leverage" | "penalty", label: string, hint: string) {
    const spoken = spokenAmount(network[key]);
    return (
      <AmountField
        label={label}
        hint={spoken ? `${spoken}. ${hint}` : hint}
        value={network[key]}
        onChange={(value) => onChange({ [key]: value })}
      />
    );
  }
  return (
    <>
      <section className="stack">
        <h3>What is computed</h3>
        <ProgramField value={network.program} onChoose={choose} />
        <CountField
          label="Iterations"
          hint="In each, an effect passes from a member to its neighbours. More reach further, and take longer."
          most={64}
          value={network.iterations || undefined}
          onCount={(iterations = 0) => onChange({ iterations })}
        />
      </section>
      <section className="stack">
        <h3>Amounts</h3>
        <div className="field-row">
          {amount("unit", "Round amounts to", "Smaller is more exact, and slower.")}
          {amount("largest", "Most between two members", "A lower limit is quicker.")}
        </div>
        <div className="field-row">
          {amount("protects", "Amount to hide", "The answer’s noise hides a change of up to this in any one amount.")}
          {program?.leverage &&
            amount(
              "leverage",
              "Least share outside the network",
              `Of each member’s ${program.leverage}. 0.1 is a tenth. More gives less noise.`,
            )}
        </div>
        {program?.boundsPenalties && amount("penalty", "Largest penalty", "The most that failing may cost a member.")}
      </section>
      <section className="stack">
        <h3>Each member’s privacy budget</h3>
        <BudgetFields budget={network.budget} onChange={(budget) => onChange({ budget })} />
        <SelectField
          label="May update its tables"
          value={network.updates}
          options={UPDATES}
          onChoose={(updates) => onChange({ updates })}
        />
      </section>
    </>
  );
}
