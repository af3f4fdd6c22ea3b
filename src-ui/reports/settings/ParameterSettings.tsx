import { useQuery } from "@tanstack/react-query";
import { ChevronDown, Plus, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import type { Card, ParameterKind, ReportParameter } from "../../backend/generated";
import { Button, IconButton } from "../../design/Button";
import { TextField } from "../../design/Field";
import { SelectField } from "../../design/SelectField";
import { useSavedQueries } from "../../saved/api";
import { missingParameters, slotsOf } from "../parameters/missing";
import { namedBy } from "../parameters/named";
import { ParameterInput } from "../parameters/ParameterInput";
import { ColumnChooser, ColumnPath } from "./ColumnChooser";

const KINDS: [ParameterKind, string][] = [
  ["text", "Text"],
  ["number", "Number"],
  ["dateRange", "Date range"],
  ["list", "List from a column"],
];

const BLANK: ReportParameter = { name: "", label: "", kind: "text", from: null, default: "" };

type SettingsProps = {
  cards: Card[];
  parameters: ReportParameter[];
  onChange: (parameters: ReportParameter[]) => void;
};

export function ParameterSettings({ cards, parameters, onChange }: SettingsProps): ReactNode {
  const { data: saved = [] } = useSavedQueries();
  const used = saved.filter(({ id }) => cards.some(({ content }) => content.kind === "query" && content.saved === id));
  const { data: named = [] } = useQuery({
    queryKey: ["namedParameters", used],
    queryFn: async () => (await Promise.all(used.map(namedBy))).flat(),
  });
  const missing = missingParameters(parameters, named);
  return (
    <section className="stack tight" aria-label="Parameters">
      <h3>Parameters</h3>
      <p className="muted small">Shared by all cards. With no value, a builder filter that uses one keeps every row.</p>
      {parameters.map((parameter, at) => (
        <Definition
          key={at}
          parameter={parameter}
          onEdit={(edit) => onChange(parameters.with(at, { ...parameter, ...edit }))}
          onRemove={() => onChange(parameters.toSpliced(at, 1))}
        />
      ))}
      <div className="row">
        <Button icon={Plus} onClick={() => onChange([...parameters, BLANK])}>
          Add a parameter
        </Button>
        {missing.length > 0 && (
          <Button
            icon={Plus}
            title={missing.map(({ name }) => name).join(", ")}
            onClick={() => onChange([...parameters, ...missing])}
          >
            Add the {missing.length} that the cards name
          </Button>
        )}
      </div>
    </section>
  );
}

type DefinitionProps = {
  parameter: ReportParameter;
  onEdit: (edit: Partial<ReportParameter>) => void;
  onRemove: () => void;
};

function Definition({ parameter, onEdit, onRemove }: DefinitionProps): ReactNode {
  const { name, label, kind, from } = parameter;
  const chooseKind = (chosen: ParameterKind) =>
    onEdit({ kind: chosen, from: null, default: [kind, chosen].includes("dateRange") ? "" : parameter.default });
  const slots = slotsOf(parameter).map((slot) => `$${slot}`);
  return (
    <div className="parameter-definition" role="group" aria-label={`Parameter ${name}`}>
      <TextField
        label="Name"
        mono
        value={name}
        hint={name && `In SQL: ${slots.join(", ")}`}
        onText={(text) => onEdit({ name: text.replace(/\W/g, "_") })}
      />
      <TextField label="Label" value={label} placeholder={name} onText={(label) => onEdit({ label })} />
      <SelectField label="Type" value={kind} options={KINDS} onChoose={chooseKind} />
      <IconButton icon={Trash2} label="Remove this parameter" onClick={onRemove} />
      {kind === "list" && (
        <div className="field">
          <span className="field-label">Values from</span>
          <ColumnChooser
            onChoose={(from) => onEdit({ from })}
            trigger={
              <button type="button" className={from ? "pill" : "pill unset"}>
                {from ? <ColumnPath path={from} /> : "Choose a column"}
                <ChevronDown className="push" />
              </button>
            }
          />
        </div>
      )}
      <div className="field">
        <span className="field-label">Default</span>
        <ParameterInput
          parameter={parameter}
          label="Default"
          value={parameter.default}
          onValue={(value) => onEdit({ default: value })}
        />
      </div>
    </div>
  );
}
