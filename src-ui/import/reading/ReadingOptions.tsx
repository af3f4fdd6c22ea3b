import { useState, type ReactNode } from "react";
import type { ReadOptions } from "../../backend/generated";
import { TextField } from "../../design/Field";
import { SelectField } from "../../design/SelectField";
import type { Draft } from "../draft";

type Choices<T> = [value: T, label: string][];

const OTHER = "other";
const DELIMITERS: Choices<string> = [
  [",", "Comma"],
  [";", "Semicolon"],
  ["\t", "Tab"],
  ["|", "Bar"],
  [" ", "Space"],
  [OTHER, "Other…"],
];
const ENCODINGS: Choices<string> = [
  ["utf-8", "UTF-8"],
  ["utf-16le", "UTF-16"],
  ["utf-16be", "UTF-16, big-endian"],
  ["windows-1252", "Western (1252)"],
  ["macintosh", "Western (Mac)"],
  ["windows-1250", "Central European"],
  ["windows-1257", "Baltic"],
  ["windows-1251", "Cyrillic"],
  ["windows-1253", "Greek"],
  ["windows-1254", "Turkish"],
  ["windows-1255", "Hebrew"],
  ["windows-1256", "Arabic"],
  ["windows-874", "Thai"],
  ["shift_jis", "Japanese"],
  ["gb18030", "Simplified Chinese"],
  ["big5", "Traditional Chinese"],
  ["euc-kr", "Korean"],
];
const HEADERS: Choices<boolean> = [
  [true, "Names the columns"],
  [false, "Is data"],
];
const DATE_ORDERS: Choices<ReadOptions["dateOrder"]> = [
  ["day-first", "Day first"],
  ["month-first", "Month first"],
];
const DECIMAL_MARKS: Choices<ReadOptions["decimalMark"]> = [
  ["point", "Point: 1,234.5"],
  ["comma", "Comma: 1.234,5"],
];
const FEET: Choices<ReadOptions["foot"]> = [
  ["drop", "Leave out"],
  ["keep", "Keep as rows"],
];

/** Parquet and Arrow say all about themselves. */
export const hasReadingOptions = ({ parts }: Draft): boolean =>
  !parts.every(({ name }) => /\.(parquet|arrows?|feather|ipc)$/i.test(name));

type OptionProps<T> = { label: string; value: T | undefined; choices: Choices<T>; onChoose: (value?: T) => void };

function Option<T>({ label, value, choices, onChoose }: OptionProps<T>): ReactNode {
  return (
    <SelectField
      label={label}
      value={value === undefined ? "" : String(value)}
      options={[["", "Automatic"], ...choices.map(([choice, text]) => [String(choice), text] as const)]}
      onChoose={(chosen) => onChoose(choices.find(([choice]) => String(choice) === chosen)?.[0])}
    />
  );
}

export function ReadingOptions({
  draft,
  onChange,
}: {
  draft: Draft;
  onChange: (options: ReadOptions) => void;
}): ReactNode {
  const { file, parts, options } = draft;
  const { sheet, delimiter, encoding, skip, header, dateOrder, decimalMark, foot } = options;
  const [isOther, setIsOther] = useState(delimiter !== undefined && !DELIMITERS.some(([known]) => known === delimiter));
  const isWorkbook = file ? file.sheets.length > 0 : parts.some(({ name }) => /\.(xls[xmb]?|ods)\b/i.test(name));

  function chooseDelimiter(chosen?: string): void {
    setIsOther(chosen === OTHER);
    onChange({ delimiter: chosen === OTHER ? undefined : chosen });
  }

  return (
    <div className="reading-options" role="group" aria-label="How the file is read">
      {/* A workbook that has never been read has no list of sheets to choose from. */}
      {isWorkbook && !file && (
        <TextField label="Sheet" value={sheet ?? ""} onText={(text) => onChange({ sheet: text || undefined })} />
      )}
      {!isWorkbook && (
        <>
          <Option
            label="Delimiter"
            value={isOther ? OTHER : delimiter}
            choices={DELIMITERS}
            onChoose={chooseDelimiter}
          />
          {isOther && (
            <TextField
              label="Character"
              maxLength={1}
              value={delimiter ?? ""}
              onText={(text) => onChange({ delimiter: text || undefined })}
            />
          )}
          <Option
            label="Encoding"
            value={encoding}
            choices={ENCODINGS}
            onChoose={(encoding) => onChange({ encoding })}
          />
        </>
      )}
      <TextField
        label="Lines to skip"
        inputMode="numeric"
        placeholder="Automatic"
        value={skip ?? ""}
        onText={(text) => /^\d{0,6}$/.test(text) && onChange({ skip: text === "" ? undefined : Number(text) })}
      />
      <Option label="First row" value={header} choices={HEADERS} onChoose={(header) => onChange({ header })} />
      <Option label="Dates" value={dateOrder} choices={DATE_ORDERS} onChoose={(dateOrder) => onChange({ dateOrder })} />
      <Option
        label="Decimal mark"
        value={decimalMark}
        choices={DECIMAL_MARKS}
        onChoose={(decimalMark) => onChange({ decimalMark })}
      />
      <Option label="Totals at the foot" value={foot} choices={FEET} onChoose={(foot) => onChange({ foot })} />
    </div>
  );
}
