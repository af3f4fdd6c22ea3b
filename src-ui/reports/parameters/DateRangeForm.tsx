import { useState, type ReactNode } from "react";
import { Button } from "../../design/Button";
import { TextField } from "../../design/Field";
import { capitalized } from "../../design/words";

const PRESETS = ["last 7 days", "last 30 days", "last 3 months", "last 12 months", "this month", "this year"];
const UNITS = ["day", "week", "month", "quarter", "year"];

export const rangeText = (value: string): string => capitalized(value.replace("..", " to "));

export function DateRangeForm({ value, onValue }: { value: string; onValue: (value: string) => void }): ReactNode {
  const [, lastCount = "6", lastUnit = "month"] = /^last (\d+) ([a-z]+?)s?$/.exec(value) ?? [];
  const [, first = "", last = ""] = /^(.*)\.\.(.*)$/.exec(value) ?? [];
  const [count, setCount] = useState(lastCount);
  const [unit, setUnit] = useState(lastUnit);
  const [from, setFrom] = useState(first);
  const [to, setTo] = useState(last);
  const isCount = /^[1-9]\d{0,3}$/.test(count);
  const isRange = [from, to].every((date) => /^\d{4}-\d\d-\d\d$/.test(date)) && from <= to;
  return (
    <div className="date-range stack">
      <div className="date-presets">
        {PRESETS.map((preset) => (
          <button
            key={preset}
            type="button"
            className="nav-item"
            aria-current={preset === value}
            onClick={() => onValue(preset)}
          >
            {rangeText(preset)}
          </button>
        ))}
      </div>
      <div className="row" role="group" aria-label="Relative dates">
        Last
        <input
          className="input whole"
          aria-label="How many"
          inputMode="numeric"
          value={count}
          onChange={(event) => setCount(event.target.value)}
        />
        <select className="input" aria-label="Unit" value={unit} onChange={(event) => setUnit(event.target.value)}>
          {UNITS.map((name) => (
            <option key={name} value={name}>
              {name}s
            </option>
          ))}
        </select>
        <Button className="push" disabled={!isCount} onClick={() => onValue(`last ${count} ${unit}s`)}>
          Use
        </Button>
      </div>
      <div className="row date-ends" role="group" aria-label="Fixed dates">
        <TextField label="From" type="date" value={from} max={to} onText={setFrom} />
        <TextField label="To" type="date" value={to} min={from} onText={setTo} />
        <Button disabled={!isRange} onClick={() => onValue(`${from}..${to}`)}>
          Use
        </Button>
      </div>
    </div>
  );
}
