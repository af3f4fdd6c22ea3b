// Edits to a table's policy. Every function returns a new one.
import type { ColumnPolicy, NamedPolicy, Suggestion, TablePolicy } from "../backend/generated";
import { isSame } from "../backend/isSame";
import { sameName } from "../backend/names";
import { isLower } from "../sensitivity/levels";

export function columnOf(policy: TablePolicy | null | undefined, name: string): ColumnPolicy | undefined {
  const columns = policy?.columns ?? [];
  return columns.find((column) => column.name === name) ?? columns.find((column) => sameName(column.name, name));
}

export function withColumn(policy: TablePolicy, name: string, edit: Partial<ColumnPolicy>): TablePolicy {
  const columns = policy.columns.map((column) => (column.name === name ? { ...column, ...edit } : column));
  return { ...policy, columns };
}

export function withKey(policy: TablePolicy, name: string, isKey: boolean): TablePolicy {
  const others = policy.primaryKey.filter((column) => column !== name);
  return { ...policy, primaryKey: isKey ? [...others, name] : others };
}

export function withReferencesMoved(policy: TablePolicy, from: string, to: string): TablePolicy {
  const moved = (column: ColumnPolicy) =>
    column.references?.startsWith(`${from}.`)
      ? { ...column, references: to + column.references.slice(from.length) }
      : column;
  return { ...policy, columns: policy.columns.map(moved) };
}

/** What the analyst changed in one suggested policy, laid over the next. */
export function withEditsKept(suggested: TablePolicy, edited: TablePolicy, next: TablePolicy): TablePolicy {
  const columns = next.columns.map((column) => {
    const [was, now] = [columnOf(suggested, column.name), columnOf(edited, column.name)];
    if (!was || !now) return column;
    const edits = Object.entries(now).filter(([field, value]) => !isSame(value, was[field as keyof ColumnPolicy]));
    // A file that is read again alone knows nothing of the keys of those that came with it.
    return { ...column, references: now.references ?? column.references, ...Object.fromEntries(edits) };
  });
  const keepsKey =
    !isSame(edited.primaryKey, suggested.primaryKey) && edited.primaryKey.every((name) => columnOf(next, name));
  return { ...edited, columns, primaryKey: keepsKey ? edited.primaryKey : next.primaryKey };
}

/** The suggestions that a policy falls below. */
export function lowered(policy: TablePolicy, suggestions: Suggestion[]): Suggestion[] {
  return suggestions.filter(({ column, sensitivity }) =>
    isLower(columnOf(policy, column)?.sensitivity ?? "high", sensitivity),
  );
}

/** Every "table.column" that a column could refer to. */
export function referenceTargets(tables: NamedPolicy[]): string[] {
  return [...new Set(tables.flatMap(({ table, policy }) => policy.primaryKey.map((key) => `${table}.${key}`)))];
}
