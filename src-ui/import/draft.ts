// What the analyst has decided so far about each file. Every function returns new drafts.
import type { ColumnPolicy, FilePreview, ImportMode, NamedPolicy, Suggestion } from "../backend/generated";
import type { TableImport, TableInfo, TablePolicy } from "../backend/generated";
import { isLower } from "../sensitivity/levels";

export type Draft = {
  file: FilePreview;
  table: string;
  policy: TablePolicy;
  /** What to do if the table exists. Replacing destroys rows, so nothing is chosen for the analyst. */
  ifExists: "append" | "replace" | "replaceWithPolicy" | null;
};

export type Stored = Pick<TableInfo, "name" | "policy">;

const sameName = (a: string, b: string) => a.trim().toLowerCase() === b.trim().toLowerCase();

export const draftOf = (file: FilePreview): Draft => ({ file, table: file.table, policy: file.policy, ifExists: null });

export function existing<T extends Stored>(draft: Draft, tables: T[]): T | undefined {
  return tables.find(({ name }) => sameName(name, draft.table));
}

/** The stored policy, where that applies in place of the draft's own. */
export function keptPolicy(draft: Draft, tables: Stored[]): TablePolicy | undefined {
  return draft.ifExists === "replaceWithPolicy" ? undefined : existing(draft, tables)?.policy;
}

export function withColumn(draft: Draft, name: string, edit: Partial<ColumnPolicy>): Draft {
  const columns = draft.policy.columns.map((column) => (column.name === name ? { ...column, ...edit } : column));
  return { ...draft, policy: { ...draft.policy, columns } };
}

export function withKey(draft: Draft, name: string, isKey: boolean): Draft {
  const others = draft.policy.primaryKey.filter((column) => column !== name);
  return { ...draft, policy: { ...draft.policy, primaryKey: isKey ? [...others, name] : others } };
}

/** References to the table follow it to its new name. */
export function renamed(drafts: Draft[], at: number, table: string): Draft[] {
  const target = drafts[at];
  if (!target) return drafts;
  const moves = new Map(
    target.policy.columns.map(({ name }) => [`${target.table.trim()}.${name}`, `${table.trim()}.${name}`]),
  );
  return drafts.map((draft, index) => {
    const columns = draft.policy.columns.map((column) => ({
      ...column,
      references: moves.get(column.references ?? "") ?? column.references,
    }));
    return { ...draft, policy: { ...draft.policy, columns }, ...(index === at && { table, ifExists: null }) };
  });
}

export const policiesOf = (drafts: Draft[]): NamedPolicy[] =>
  drafts.map(({ table, policy }) => ({ table: table.trim(), policy }));

export function withPolicies(drafts: Draft[], policies: NamedPolicy[]): Draft[] {
  return drafts.map((draft) => ({
    ...draft,
    policy: policies.find(({ table }) => sameName(table, draft.table))?.policy ?? draft.policy,
  }));
}

/** The suggestions that a policy falls below. */
export function lowered(policy: TablePolicy, suggestions: Suggestion[]): Suggestion[] {
  const chosen = new Map(policy.columns.map(({ name, sensitivity }) => [name, sensitivity]));
  return suggestions.filter(({ column, sensitivity }) => isLower(chosen.get(column) ?? "high", sensitivity));
}

/** Every "table.column" that a column could refer to: the keys of these files and of the stored tables. */
export function referenceTargets(drafts: Draft[], tables: Stored[]): string[] {
  const all = [...policiesOf(drafts), ...tables.map(({ name, policy }) => ({ table: name, policy }))];
  return [...new Set(all.flatMap(({ table, policy }) => policy.primaryKey.map((key) => `${table}.${key}`)))];
}

/** What must be settled before the import can start. The engine checks the rest against the data. */
export function obstacle(drafts: Draft[], tables: Stored[]): string | null {
  for (const draft of drafts) {
    if (draft.table.trim() === "") return `Name the table for ${draft.file.fileName}.`;
    if (drafts.some((other) => other !== draft && sameName(other.table, draft.table))) {
      return `Two files would both become ${draft.table}.`;
    }
    if (existing(draft, tables) && !draft.ifExists)
      return `${draft.table} exists: append, replace, or use another name.`;
  }
  return null;
}

export function importOf(draft: Draft, tables: Stored[]): TableImport {
  const stored = existing(draft, tables);
  const mode: ImportMode = !stored ? "create" : draft.ifExists === "append" ? "append" : "replace";
  const policy = keptPolicy(draft, tables) ? null : draft.policy;
  return { source: draft.file.source, table: stored?.name ?? draft.table.trim(), mode, policy };
}
