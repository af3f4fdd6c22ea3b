import "../collab.css";
import "./network.css";
import { useMutation } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { call } from "../../backend/call";
import type { VertexProgram, WhatIf } from "../../backend/generated";
import { Button } from "../../design/Button";
import { CountField } from "../../design/CountField";
import { Dialog } from "../../design/Dialog";
import { ErrorNotice, Notice } from "../../design/Notice";
import { capitalized } from "../../design/words";
import { mappingOf } from "../mapping";
import { ListField } from "../terms/fields";
import { PercentField } from "./PercentField";
import { ProgramField } from "./ProgramField";
import { USUAL_PROGRAM, useProgram } from "./programs";
import { TableMapping } from "./TableMapping";
import { useOwnTables } from "./useOwnTables";
import { WhatIfParts } from "./WhatIfParts";

const USUAL: WhatIf = {
  program: USUAL_PROGRAM,
  vertices: "",
  edges: "",
  columns: {},
  percent: 20,
  shocked: [],
  iterations: 7,
};

const NAME: [string, string] = ["name", "what the edges call it"];

export function WhatIfDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [asked, setAsked] = useState(USUAL);
  const program = useProgram(asked.program);
  const run = useMutation({ mutationFn: (asked: WhatIf) => call("whatIf", { asked }) });
  const isCurrent = run.variables === asked;
  return (
    <Dialog
      title="What if"
      description="Try a network’s program on two tables of your own. It runs in the clear on this computer, with no noise, and no member is asked."
      holdsWork={asked !== USUAL}
      onClose={onClose}
    >
      <form
        className="dialog-form"
        onSubmit={(event) => {
          event.preventDefault();
          run.mutate(asked);
        }}
      >
        <div className="dialog-body stack">
          {program && (
            <Fields program={program} asked={asked} onChange={(change) => setAsked({ ...asked, ...change })} />
          )}
        </div>
        {isCurrent && (run.data || run.error) && (
          <div className="what-if-outcome">
            <ErrorNotice error={run.error} />
            {run.data && <WhatIfParts {...run.data} />}
          </div>
        )}
        <div className="dialog-foot">
          <Button onClick={onClose}>Done</Button>
          <Button type="submit" tone="primary" busy={run.isPending} disabled={!asked.vertices || !asked.edges}>
            Work it out
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

type FieldsProps = { program: VertexProgram; asked: WhatIf; onChange: (change: Partial<WhatIf>) => void };

function Fields({ program: { figures, edge, parameter, leverage }, asked, onChange }: FieldsProps): ReactNode {
  const tables = useOwnTables() ?? [];
  const mapped = { tables, mapping: asked.columns, onMapping: (columns: WhatIf["columns"]) => onChange({ columns }) };
  const choose = ({ name, figures, edge, leverage }: VertexProgram) =>
    onChange({
      program: name,
      columns: mappingOf(asked.columns, [NAME, ...figures, ...edge]),
      shocked: leverage === null ? [] : asked.shocked,
    });
  return (
    <>
      <ProgramField value={asked.program} onChoose={choose} />
      <div className="field-row">
        <PercentField
          label={`${capitalized(parameter[0])}, %`}
          hint={`${capitalized(parameter[1])}.`}
          value={asked.percent}
          onChange={(percent) => onChange({ percent })}
        />
        <CountField
          label="Iterations"
          hint="In each, an effect passes from a member to its neighbours."
          most={64}
          value={asked.iterations || undefined}
          onCount={(iterations = 0) => onChange({ iterations })}
        />
      </div>
      {leverage !== null && (
        <details className="folded">
          <summary>Who is shocked · {asked.shocked.length || "all"}</summary>
          <ListField
            label="Shocked members"
            hint="One name on each line. With none, all."
            value={asked.shocked}
            onChange={(shocked) => onChange({ shocked })}
          />
        </details>
      )}
      {tables.length === 0 && (
        <Notice tone="info">
          You have no table yet. First import one of members, and one of the amounts between them.
        </Notice>
      )}
      <TableMapping
        {...mapped}
        label="Table of members"
        hint="A row for each, with its figures."
        table={asked.vertices}
        columns={[NAME, ...figures]}
        onTable={(vertices) => onChange({ vertices })}
      />
      <TableMapping
        {...mapped}
        label="Table of edges"
        hint="A row for each amount between two members."
        table={asked.edges}
        columns={edge}
        onTable={(edges) => onChange({ edges })}
      />
    </>
  );
}
