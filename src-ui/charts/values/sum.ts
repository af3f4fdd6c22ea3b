import { decimalText } from "../../results/values/numbers";

const DECIMAL = /^([+-]?\d+)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;

export const isDecimal = (text: string): boolean => DECIMAL.test(text);

function parse(text: string): { unscaled: bigint; scale: number } {
  const [, whole = "0", fraction = "", exponent = "0"] = DECIMAL.exec(text) ?? [];
  return { unscaled: BigInt(whole + fraction), scale: fraction.length - Number(exponent) };
}

/** Its decimal places. */
export const scaleOf = (text: string): number => Math.max(0, parse(text).scale);

/** Exact. As in SQL, missing values are passed over, and the sum of none is null. */
export function sum(cells: (string | null | undefined)[]): string | null {
  const texts = cells.filter((cell) => typeof cell === "string");
  if (texts.length === 0) return null;
  if (!texts.every(isDecimal)) return "NaN";
  const terms = texts.map(parse);
  const scale = terms.reduce((most, term) => Math.max(most, term.scale), 0);
  const total = terms.reduce((total, term) => total + term.unscaled * 10n ** BigInt(scale - term.scale), 0n);
  return decimalText(total, scale);
}
