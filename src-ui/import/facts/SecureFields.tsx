import { useState, type ReactNode } from "react";
import type { ColumnPolicy, SecureType, Sign } from "../../backend/generated";
import { isSame } from "../../backend/isSame";
import { CountField } from "../../design/CountField";
import { Checkbox, TextField } from "../../design/Field";
import { plural } from "../../design/quantities";
import { SelectField } from "../../design/SelectField";
import { SIGNS } from "../../tables/facts";
import { DATE_PARTS, isDated, prefixLengths, suits, withDatePart, withPrefixes } from "./secure";

type FieldsProps = { column: ColumnPolicy; onChange: (edit: SecureType) => void };

const MOST_PLACES = 9;
const MOST_WIDTH = 2 ** 32 - 1;
const ROUNDINGS = Array.from({ length: MOST_PLACES + 1 }, (_, places): [string, string] => [
  String(places),
  `Round to ${plural(places, "decimal place")}`,
]);

/** The facts from which schemes and padding are chosen. One that no longer suits the type stays, so that it can be taken away. */
export function SecureFields({ column, onChange }: FieldsProps): ReactNode {
  const { type, sign, accuracy, unique, required, delimiter, width, repeats, distinct } = column;
  const shows = (fact: keyof SecureType) => suits(fact, type) || column[fact] !== undefined;
  return (
    <>
      <div className="row fact-checks">
        <Checkbox checked={!!unique} onToggle={(isOn) => onChange({ unique: isOn || undefined })}>
          Unique <span className="muted small">no repeats</span>
        </Checkbox>
        <Checkbox checked={!!required} onToggle={(isOn) => onChange({ required: isOn || undefined })}>
          Required <span className="muted small">no NULLs</span>
        </Checkbox>
      </div>
      {shows("sign") && (
        <SelectField<Sign | "">
          label="Sign"
          value={sign ?? ""}
          options={[["", "any"], ...(Object.entries(SIGNS) as [Sign, string][])]}
          onChoose={(sign) => onChange({ sign: sign || undefined })}
        />
      )}
      {shows("accuracy") && (
        <SelectField
          label="Accuracy"
          hint="Rounds every value as it is stored, so that the site can sum them encrypted. The other digits are lost."
          value={String(accuracy ?? "")}
          options={[["", "Do not round"], ...ROUNDINGS]}
          onChoose={(places) => onChange({ accuracy: places === "" ? undefined : Number(places) })}
        />
      )}
      {shows("delimiter") && (
        <TextField
          label="Delimiter"
          hint={delimiter === " " ? "A space is between its words." : "The one character between its words."}
          mono
          value={delimiter ?? ""}
          onText={(text) => onChange({ delimiter: [...text].at(-1) })}
        />
      )}
      <PartFields column={column} onChange={onChange} />
      <fieldset className="stack tight">
        <legend>Bounds, by which oblivious and shares pad less</legend>
        <div className="fact-bounds">
          {shows("width") && (
            <CountField
              label="Most bytes in a value"
              most={MOST_WIDTH}
              value={width}
              onCount={(width) => onChange({ width })}
            />
          )}
          <CountField label="Most rows with one value" value={repeats} onCount={(repeats) => onChange({ repeats })} />
          <CountField label="Most different values" value={distinct} onCount={(distinct) => onChange({ distinct })} />
        </div>
      </fieldset>
      {shows("compared") && <ComparedField column={column} onChange={onChange} />}
      {(shows("paillier") || shows("elgamal")) && (
        <fieldset className="stack tight">
          <legend>Slow schemes, for a small table under ciphertext</legend>
          <div className="row fact-checks">
            <Checkbox checked={!!column.paillier} onToggle={(isOn) => onChange({ paillier: isOn || undefined })}>
              Paillier <span className="muted small">scaled sums</span>
            </Checkbox>
            <Checkbox checked={!!column.elgamal} onToggle={(isOn) => onChange({ elgamal: isOn || undefined })}>
              ElGamal <span className="muted small">products</span>
            </Checkbox>
          </div>
        </fieldset>
      )}
    </>
  );
}

function ComparedField({ column, onChange }: FieldsProps): ReactNode {
  // As typed, since the list drops the comma that was typed last.
  const [typed, setTyped] = useState(column.compared?.join(", ") ?? "");

  function setConstants(text: string): void {
    const constants = text.split(",").flatMap((constant) => constant.trim() || []);
    setTyped(text);
    onChange({ compared: constants.length > 0 ? constants : undefined });
  }

  return (
    <TextField
      label="Constants that queries compare it with"
      hint="Such as 18, 65. Under shares those comparisons are made on import, and the workers see when one is used."
      value={typed}
      onText={setConstants}
    />
  );
}

function PartFields({ column: { type, composite }, onChange }: FieldsProps): ReactNode {
  const parts = composite ?? [];
  const [typed, setTyped] = useState("");
  // As typed, unless the parts have since been set some other way.
  const lengths = isSame(withPrefixes(parts, typed), composite) ? typed : prefixLengths(parts);

  function setLengths(text: string): void {
    setTyped(text);
    onChange({ composite: withPrefixes(parts, text) });
  }

  return (
    <>
      {(isDated(type) || parts.some((part) => DATE_PARTS.includes(part))) && (
        <fieldset className="stack tight">
          <legend>Parts that queries ask about</legend>
          <div className="row fact-checks">
            {DATE_PARTS.map((part) => (
              <Checkbox
                key={part}
                checked={parts.includes(part)}
                onToggle={(isOn) => onChange({ composite: withDatePart(parts, part, isOn) })}
              >
                {part}
              </Checkbox>
            ))}
          </div>
        </fieldset>
      )}
      {(type === "text" || lengths !== "") && (
        <TextField
          label="Prefixes that queries ask about"
          hint="Their lengths, from 1 to 255, such as 3 for an area code."
          value={lengths}
          onText={setLengths}
        />
      )}
    </>
  );
}
