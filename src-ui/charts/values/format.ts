// Intl takes decimal text as it is, so no digit is lost to a float.
import type { FigureColumn, NumberFormat } from "../../backend/generated";
import { isNumeric, isPartial, isTemporal } from "../columns";
import { periodText } from "./periods";
import { isDecimal, scaleOf } from "./sum";

export const NO_VALUE = "(empty)";
export const PARTIAL_MARK = "*";

/** More places than this are an average's or a float's, and are rounded unless the style asks for them. */
const MOST_NATURAL_PLACES = 4;
const MOST_PLACES = 20;

const formatters = new Map<string, Intl.NumberFormat>();

function intl(options: Intl.NumberFormatOptions): Intl.NumberFormat {
  const key = JSON.stringify(options);
  const formatter = formatters.get(key) ?? new Intl.NumberFormat("en-US", { signDisplay: "negative", ...options });
  formatters.set(key, formatter);
  return formatter;
}

const formatOf = ({ style, part }: FigureColumn): NumberFormat =>
  style.format ?? (part === "value" || part === "margin" ? "number" : "plain");

function unitOf(column: FigureColumn): Intl.NumberFormatOptions {
  const { currency } = column.style;
  switch (formatOf(column)) {
    case "currency":
      return { style: "currency", currency: currency && /^[a-z]{3}$/i.test(currency) ? currency : "USD" };
    case "percent":
      return { style: "percent" };
    case "plain":
      return { useGrouping: false };
    case "number":
      return {};
  }
}

const places = (count: number) => ({ minimumFractionDigits: count, maximumFractionDigits: count });

function placesOf(column: FigureColumn, text: string): Intl.NumberFormatOptions {
  if (column.style.decimals !== null) return places(Math.min(column.style.decimals, MOST_PLACES));
  const format = formatOf(column);
  if (format === "currency") return {};
  if (format === "percent") return places(1);
  // A whole float is written with ".0", which only makes millions harder to read.
  const scale = /^-?\d{7,}\.0$/.test(text) ? 0 : scaleOf(text);
  if (scale <= MOST_NATURAL_PLACES) return places(scale);
  return /^-?0\.|e-/i.test(text) ? { maximumSignificantDigits: 4 } : places(2);
}

export function valueText(column: FigureColumn, value: string | null): string {
  if (value === null) return NO_VALUE;
  if (column.period) return periodText(value, column.period);
  if (isTemporal(column)) return value.replace(/(\d)T/, "$1 ");
  if (!isNumeric(column) || !isDecimal(value)) return value;
  // A margin is a float, even that of a count.
  if (column.part === "margin") return valueText({ ...column, part: "value" }, value.replace(/\.0+$/, ""));
  if (formatOf(column) === "plain" && column.style.decimals === null) return value;
  return intl({ ...unitOf(column), ...placesOf(column, value) }).format(value as Intl.StringNumericLiteral);
}

/** With the mark of a partial period. */
export const cellText = (column: FigureColumn, value: string | null): string =>
  valueText(column, value) + (isPartial(column, value) ? PARTIAL_MARK : "");

/** Short, for an axis: $1.2M. */
export function tickText(column: FigureColumn, value: number): string {
  // 8K stands beside 10K, but 1,001 is not shortened.
  const isLong = Math.abs(value) >= 10_000 || (Math.abs(value) >= 1000 && value % 100 === 0);
  const isCompact = formatOf(column) !== "plain" && isLong;
  const notation = isCompact ? "compact" : "standard";
  return intl({ ...unitOf(column), notation, maximumSignificantDigits: isCompact ? 5 : 10 }).format(value);
}
