import "../collab.css";
import type { ReactNode } from "react";
import { useReply } from "../../backend/queries";
import { Checkbox, TextField } from "../../design/Field";
import { Notice } from "../../design/Notice";
import { plural } from "../../design/quantities";
import { SelectField } from "../../design/SelectField";
import { toggled } from "../../design/toggled";
import { TRUST } from "../../sites/trust";
import { canActForMember, type Offer } from "./offer";

export function OfferFields({
  offer,
  onChange,
}: {
  offer: Offer;
  onChange: (change: Partial<Offer>) => void;
}): ReactNode {
  const sites = useReply("sites", {}).data?.filter(canActForMember);
  const tables = useReply("tables", {}).data?.filter(({ owner }) => owner === null);
  return (
    <>
      <div className="field-row">
        <TextField
          label="Your name"
          hint="What the other members call you."
          placeholder="North Hospital"
          value={offer.member}
          onText={(member) => onChange({ member })}
        />
        <SelectField
          label="Your worker"
          hint={
            offer.namesOnly
              ? "It acts for you, and can read what you publish."
              : "It keeps your rows’ keys, and acts for you."
          }
          value={offer.site}
          options={(sites ?? []).map(({ name, trust }) => [name, `${name} (${TRUST[trust].noun})`])}
          onChoose={(site) => onChange({ site })}
        />
      </div>
      {sites?.length === 0 && (
        <Notice tone="warning">
          You need a site of one worker of your own, which the other members can reach. Add one under Sites first.
        </Notice>
      )}
      <fieldset className="stack tight">
        <legend>Tables that you offer</legend>
        <div className="offered-tables">
          {tables?.map(({ name, rows }) => (
            <Checkbox
              key={name}
              checked={offer.tables.includes(name)}
              onToggle={(isOn) => onChange({ tables: toggled(offer.tables, name, isOn) })}
            >
              <span className="truncate" title={name}>
                {name}
              </span>{" "}
              <span className="muted small">{plural(rows, "row")}</span>
            </Checkbox>
          ))}
        </div>
        <p className="muted small">
          {tables?.length === 0
            ? "You have no table of your own. A member with none can still ask."
            : offer.namesOnly
              ? "The members see each one’s name and columns, and no size, range or list of values. No row leaves until you sign."
              : "The members see each one’s rough size, its columns, and the ranges and lists of values in its policy. No row leaves until you sign."}
        </p>
      </fieldset>
    </>
  );
}
