import { ChevronRight, EyeOff } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { ChartKind, ColumnStyle, FigureColumn, NumberFormat } from "../../backend/generated";
import { Checkbox, TextField } from "../../design/Field";
import { SelectField } from "../../design/SelectField";
import { SensitivityIcon } from "../../sensitivity/Sensitivity";
import { isNumeric } from "../columns";
import { isSheet } from "../plots/plot";

const FORMATS: [NumberFormat | "", string][] = [
  ["", "Automatic"],
  ["number", "Number"],
  ["plain", "Plain"],
  ["currency", "Currency"],
  ["percent", "Percent"],
];
const DECIMALS = ["", "0", "1", "2", "3", "4", "6", "8", "12"].map((count) => [count, count || "Automatic"] as const);
const CURRENCIES = Intl.supportedValuesOf("currency").map((code) => [code, code] as const);

type ColumnProps = { kind: ChartKind; column: FigureColumn; style: ColumnStyle; onStyle: (style: ColumnStyle) => void };

export function ColumnSettings({ kind, column, style, onStyle }: ColumnProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const edit = (change: Partial<ColumnStyle>) => onStyle({ ...style, ...change });
  return (
    <div role="group" aria-label={`Style of ${column.name}`}>
      <button className="nav-item column-toggle" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <ChevronRight />
        <span className="truncate">{column.name}</span>
        {column.rawHigh && <SensitivityIcon level="high" />}
        {kind === "table" && style.hidden && <EyeOff className="push" />}
      </button>
      {isOpen && (
        <div className="column-style stack tight">
          <TextField
            label="Label"
            placeholder={column.name}
            value={style.label ?? ""}
            onText={(label) => edit({ label: label || null })}
          />
          {isNumeric(column) && (
            <>
              <SelectField
                label="Format"
                value={style.format ?? ""}
                options={FORMATS}
                onChoose={(format) =>
                  edit({ format: format || null, currency: format === "currency" ? (style.currency ?? "USD") : null })
                }
              />
              {style.format === "currency" && (
                <SelectField
                  label="Currency"
                  value={style.currency ?? "USD"}
                  options={CURRENCIES}
                  onChoose={(currency) => edit({ currency })}
                />
              )}
              <SelectField
                label="Decimal places"
                value={String(style.decimals ?? "")}
                options={DECIMALS}
                onChoose={(count) => edit({ decimals: count === "" ? null : Number(count) })}
              />
              {isSheet(kind) && (
                <Checkbox checked={style.total} onToggle={(total) => edit({ total })}>
                  Show the total
                </Checkbox>
              )}
            </>
          )}
          {kind === "table" && (
            <Checkbox checked={style.hidden} onToggle={(hidden) => edit({ hidden })}>
              Hide this column
            </Checkbox>
          )}
        </div>
      )}
    </div>
  );
}
