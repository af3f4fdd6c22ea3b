import { quoted } from "../editor/identifiers";
import type { Query } from "../query/query";

/** Deletes the rows that have one of the values, given one on each line. With no value the SQL is blank. */
export function erasure(table: string, column: string, lines: string): Query {
  const values = [...new Set(lines.split("\n").map((line) => line.trim()))].filter(Boolean);
  if (column === "" || values.length === 0) return { sql: "", parameters: {} };
  const parameters = Object.fromEntries(values.map((value, at) => [`value${at + 1}`, value]));
  const slots = Object.keys(parameters).map((name) => `$${name}`);
  return { sql: `DELETE FROM ${quoted(table)} WHERE ${quoted(column)} IN (${slots.join(", ")})`, parameters };
}
