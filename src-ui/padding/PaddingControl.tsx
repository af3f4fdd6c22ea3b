import "./padding.css";
import { RadioGroup } from "radix-ui";
import { useRef, useState, type ReactNode } from "react";
import { messageOf } from "../backend/failure";
import type { Padding } from "../backend/generated";
import { Button } from "../design/Button";
import { CountField } from "../design/CountField";
import { Checkbox } from "../design/Field";
import { Notice } from "../design/Notice";
import { count } from "../design/quantities";
import { reveal } from "../design/reveal";
import { MOST_EPSILON, predicted } from "./amounts";
import { choosePadding, usePadding } from "./choice";
import { isFull, type PaddedPlan } from "./plan";
import { TableBudgets } from "./TableBudgets";

const EPSILONS = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, MOST_EPSILON];
const USUAL_EPSILON = 0.5;

type PartProps = { padding: Padding; onChange: (change: Partial<Padding>) => void };

const about = (seconds: number | null) => (seconds === null ? "no estimate" : `about ${predicted(seconds)}`);

/** Trades a tab's time against its tables' privacy budgets. `plan` lags behind a new choice. */
export function PaddingControl({ tab, plan }: { tab: string; plan: PaddedPlan }): ReactNode {
  const padding = usePadding(tab);
  const fullChoice = useRef<HTMLButtonElement>(null);
  const onChange = (change: Partial<Padding>) => choosePadding(tab, change);
  const isPrivate = padding.epsilon !== null;
  const isPlanned = isPrivate && plan.padding.epsilon !== null;

  function padInFull(): void {
    // The refusal's button is about to go.
    fullChoice.current?.focus();
    onChange({ epsilon: null });
  }

  return (
    <section className="padding disclosure-part stack tight" aria-label="Padding">
      <RadioGroup.Root
        className="padding-kinds"
        aria-label="Kind of padding"
        value={isPrivate ? "private" : "full"}
        onValueChange={(kind) => onChange({ epsilon: kind === "private" ? USUAL_EPSILON : null })}
      >
        <RadioGroup.Item ref={fullChoice} value="full">
          <strong>Full padding</strong> <span className="muted small">{about(plan.fullSeconds)}</span>
        </RadioGroup.Item>
        <RadioGroup.Item value="private">
          <strong>Private padding</strong>{" "}
          <span className="muted small">{isPlanned ? about(plan.seconds) : "spends a budget"}</span>
        </RadioGroup.Item>
      </RadioGroup.Root>
      {isPrivate && (
        <>
          <EpsilonSlider padding={padding} onChange={onChange} />
          <p className="muted small">
            {isPlanned && plan.seconds !== null && plan.spends.length === 0
              ? "Noisy sizes would not make this query quicker, so it spends nothing."
              : "More ε is quicker, and tells the host more of the true sizes."}
          </p>
          <TableBudgets names={plan.tables} />
        </>
      )}
      {isPlanned && plan.refusal && (
        <div ref={reveal}>
          <Notice tone="error">
            <p>{messageOf(plan.refusal)}</p>
            <Button onClick={padInFull}>Use full padding</Button>
          </Notice>
        </div>
      )}
      <MoreChoices hasEnclave={plan.hasEnclave} padding={padding} onChange={onChange} />
    </section>
  );
}

function EpsilonSlider({ padding: { epsilon }, onChange }: PartProps): ReactNode {
  return (
    <div className="padding-epsilon row">
      <span aria-hidden>
        At most <strong>ε {epsilon}</strong>
      </span>
      <input
        type="range"
        aria-label="Most ε for each run"
        aria-valuetext={`ε ${epsilon}`}
        min={0}
        max={EPSILONS.length - 1}
        value={EPSILONS.indexOf(epsilon ?? USUAL_EPSILON)}
        onChange={({ target }) => onChange({ epsilon: EPSILONS[target.valueAsNumber] ?? USUAL_EPSILON })}
      />
    </div>
  );
}

function MoreChoices({ padding, hasEnclave, onChange }: PartProps & { hasEnclave: boolean }): ReactNode {
  const { joinRows, isolatedCache } = padding;
  const [startsOpen] = useState(!isFull({ ...padding, epsilon: null }));
  const chosen = [joinRows !== null && `joins of at most ${count(joinRows)}`, isolatedCache && "isolated cache"];
  return (
    <details className="padding-more" open={startsOpen}>
      <summary>{["More", ...chosen.filter(Boolean)].join(" · ")}</summary>
      <div className="stack tight">
        <CountField
          label="At most this many rows from a many-to-many join"
          hint="The host sees this number. If a join has more, you get an error, never part of the answer."
          placeholder="As many as there could be"
          value={joinRows ?? undefined}
          onCount={(joinRows) => onChange({ joinRows: joinRows ?? null })}
        />
        {hasEnclave && <IsolatedCache padding={padding} onChange={onChange} />}
      </div>
    </details>
  );
}

function IsolatedCache({ padding: { isolatedCache }, onChange }: PartProps): ReactNode {
  return (
    <>
      <Checkbox checked={isolatedCache} onToggle={(isolatedCache) => onChange({ isolatedCache })}>
        The host isolates a core’s cache
      </Checkbox>
      {isolatedCache ? (
        <Notice tone="warning">
          Hadal cannot check that. If the cache is shared after all, the host can learn the order of the rows.
        </Notice>
      ) : (
        <p className="muted small">
          Allows Hermetic’s hybrid sort. Hadal cannot check the claim, so leave it off unless you know.
        </p>
      )}
    </>
  );
}
