import type { TableHealth } from "../backend/generated";
import { count, plural } from "../design/quantities";

/** What reading every segment found, in a line. A table that could not be read is never counted as sound. */
export function verdict(tables: TableHealth[]): { isSound: boolean; text: string } {
  if (tables.length === 0) return { isSound: true, text: "There is no table to verify." };
  const read = tables.filter(({ failure }) => failure === null);
  const segments = read.reduce((sum, table) => sum + table.segments, 0);
  const damaged = read.reduce((sum, table) => sum + table.damaged.length, 0);
  const faults = [
    damaged > 0 && `${count(damaged)} of ${plural(segments, "segment")} ${damaged === 1 ? "is" : "are"} damaged.`,
    read.length < tables.length && `${plural(tables.length - read.length, "table")} could not be read.`,
  ].filter(Boolean);
  if (faults.length > 0) return { isSound: false, text: faults.join(" ") };
  const of = tables.length === 1 ? tables[0]?.table : plural(tables.length, "table");
  return { isSound: true, text: `Read ${plural(segments, "segment")} of ${of}, and found no damage.` };
}
