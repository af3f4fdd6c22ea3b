import type { ReportParameter } from "../../backend/generated";
import { capitalized } from "../../design/words";

export type Named = { name: string; value: string };

/** A parameter may be called `constructor`. */
export const valueOf = (values: Record<string, string> | undefined, name: string): string | undefined =>
  values && Object.hasOwn(values, name) ? values[name] : undefined;

/** What a card's query calls it. */
export const slotsOf = ({ name, kind }: ReportParameter): string[] =>
  kind === "dateRange" ? [`${name}_from`, `${name}_to`] : [name];

const labelFor = (name: string) => capitalized(name.replaceAll("_", " "));

/** Definitions for the names that the report lacks. `NAME_from` with `NAME_to` is a date range. */
export function missingParameters(defined: ReportParameter[], named: Named[]): ReportParameter[] {
  const find = (name: string) => named.find((other) => other.name === name);
  const all = [...defined];
  for (const { name, value } of named) {
    if (all.flatMap(slotsOf).includes(name)) continue;
    const stem = name.replace(/_(from|to)$/, "");
    const [from, to] = [find(`${stem}_from`), find(`${stem}_to`)];
    const ends = [from?.value, to?.value];
    const areDates = ends.every((end) => end !== undefined && /^(\d{4}-\d\d-\d\d)?$/.test(end));
    if (stem !== name && areDates && !all.some((other) => other.name === stem)) {
      const range = ends.every(Boolean) ? ends.join("..") : "";
      all.push({ name: stem, label: labelFor(stem), kind: "dateRange", from: null, default: range });
    } else {
      all.push({ name, label: labelFor(name), kind: "text", from: null, default: value });
    }
  }
  return all.slice(defined.length);
}
