// The engine matches a file's columns to a table's as it imports. The wizard must show the same pairs beforehand.
import type { FilePreview, TablePolicy } from "../../backend/generated";
import { columnOf } from "../policy";

const bare = (name: string) => name.toLowerCase().replace(/[\s_.-]/g, "");

function storedNames(file: TablePolicy, stored: TablePolicy): Map<string, string> {
  const names = file.columns.map(({ name }) => name);
  const hasNoHeader = names.every((name, at) => name === `column_${at + 1}`);
  if (hasNoHeader && names.length === stored.columns.length)
    return new Map(stored.columns.map(({ name }, at) => [names[at]!, name]));
  const pairs = new Map<string, string>();
  const free = stored.columns.filter(({ name }) => !columnOf(file, name));
  for (const name of names.filter((name) => !columnOf(stored, name))) {
    const at = free.findIndex((column) => bare(column.name) === bare(name));
    if (at >= 0) pairs.set(name, free.splice(at, 1)[0]!.name);
  }
  return pairs;
}

/** "Patient ID" becomes the table's `patient_id`, and a file with no header takes its names in order. */
export function withStoredNames(file: FilePreview, stored: TablePolicy): FilePreview {
  const names = storedNames(file.policy, stored);
  const named = (name: string) => names.get(name) ?? name;
  return {
    ...file,
    policy: { ...file.policy, columns: file.policy.columns.map((column) => ({ ...column, name: named(column.name) })) },
    suggestions: file.suggestions.map((suggestion) => ({ ...suggestion, column: named(suggestion.column) })),
    doubts: file.doubts.map((doubt) => ({ ...doubt, columns: doubt.columns.map(named) })),
  };
}
