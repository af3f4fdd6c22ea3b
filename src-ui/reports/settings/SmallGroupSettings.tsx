import { Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import type { SmallGroups } from "../../backend/generated";
import { Button, IconButton } from "../../design/Button";
import { Checkbox } from "../../design/Field";
import { ColumnChooser, ColumnPath } from "./ColumnChooser";

const USUAL: SmallGroups = { least: 10, people: [] };

type SettingsProps = { rule: SmallGroups | null; onChange: (rule: SmallGroups | null) => void };

export function SmallGroupSettings({ rule, onChange }: SettingsProps): ReactNode {
  return (
    <section className="stack tight" aria-label="Small groups">
      <h3>Small groups</h3>
      <Checkbox checked={rule !== null} onToggle={(isOn) => onChange(isOn ? USUAL : null)}>
        Suppress small groups
      </Checkbox>
      {rule && (
        <>
          <label className="row">
            Fewest people in a group that is shown
            <input
              className="input whole"
              inputMode="numeric"
              value={rule.least || ""}
              onChange={(event) =>
                onChange({ ...rule, least: Number(event.target.value.replace(/\D/g, "").slice(0, 6)) })
              }
            />
          </label>
          <div className="row people">
            A person is identified by
            {rule.people.map((path) => (
              <span key={path} className="pill">
                <ColumnPath path={path} />
                <IconButton
                  icon={X}
                  label={`Remove ${path}`}
                  onClick={() => onChange({ ...rule, people: rule.people.filter((other) => other !== path) })}
                />
              </span>
            ))}
            <ColumnChooser
              trigger={<Button icon={Plus}>Add a column</Button>}
              onChoose={(path) => onChange({ ...rule, people: [...new Set([...rule.people, path])] })}
            />
          </div>
          <p className="muted small">
            Columns that refer to one of these in a policy count too. Each card says what was suppressed.
          </p>
        </>
      )}
    </section>
  );
}
