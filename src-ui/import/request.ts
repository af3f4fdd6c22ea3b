// From a draft to what is asked of the engine, and what still stands in the way.
import type {
  ColumnPolicy,
  Doubt,
  FilePreview,
  FileSet,
  Protection,
  Suggestion,
  TableImport,
  TablePolicy,
} from "../backend/generated";
import { isSame } from "../backend/isSame";
import { sameName } from "../backend/names";
import { hasDesign } from "../sites/protections";
import { withStoredNames } from "./destination/matching";
import { currentFile, labelOf, tableOf, type Draft, type Stored } from "./draft";
import { columnOf } from "./policy";

export const filesOf = ({ parts, options }: Draft): FileSet => ({
  sources: parts.map(({ source }) => source),
  options,
});

export function storedOf<T extends Stored>({ target }: Draft, tables: T[]): T | undefined {
  return tables.find(({ name }) => name === target?.table);
}

/** The current preview, with its columns named as in the table that they go into. */
export function matchedFile(draft: Draft, tables: Stored[]): FilePreview | null {
  const [file, stored] = [currentFile(draft), storedOf(draft, tables)];
  if (!file || !stored) return file;
  const matched = withStoredNames(file, stored.policy);
  // Nothing is suggested for a column that cannot be changed here.
  const isOpen = ({ column }: Suggestion) => !keepsStored(draft) || !columnOf(stored.policy, column);
  return { ...matched, suggestions: matched.suggestions.filter(isOpen) };
}

/** Rows that stay are not encrypted again, so only a replace can change the columns that a table has. */
export const keepsStored = ({ target }: Draft): boolean => target !== null && target.mode !== "replace";

/** Whether this import chooses the draft's schemes. `ofNew` is the protection of new tables. */
export function isDesigned(draft: Draft, tables: Stored[], ofNew: Protection): boolean {
  return !keepsStored(draft) && hasDesign(storedOf(draft, tables)?.protection ?? ofNew);
}

function carriedOver(draft: Draft, stored: TablePolicy, edited: TablePolicy | null): TablePolicy {
  const inFile = draft.file ? withStoredNames(draft.file, stored).policy.columns : [];
  const column = ({ name, type }: ColumnPolicy): ColumnPolicy =>
    columnOf(edited, name) ??
    columnOf(stored, name) ?? { name, type, sensitivity: "high", references: null, range: null, values: null };
  if (!keepsStored(draft)) return { ...(edited ?? stored), columns: inFile.map(column) };
  return {
    ...stored,
    columns: [...stored.columns, ...inFile.filter(({ name }) => !columnOf(stored, name)).map(column)],
  };
}

/** The policy that the table will have, but for types that the engine widens. */
export function policyOf(draft: Draft, tables: Stored[]): TablePolicy {
  const stored = storedOf(draft, tables);
  return stored ? carriedOver(draft, stored.policy, draft.target?.edited ?? null) : draft.policy;
}

export function withPolicy(draft: Draft, policy: TablePolicy): Draft {
  return draft.target ? { ...draft, target: { ...draft.target, edited: policy } } : { ...draft, policy };
}

/** Whether the analyst's policy goes to the engine, in place of the stored one. */
export function hasOwnPolicy(draft: Draft, tables: Stored[]): boolean {
  const stored = storedOf(draft, tables);
  return !stored || !isSame(policyOf(draft, tables), carriedOver(draft, stored.policy, null));
}

/** Columns that are text have nothing left to settle. */
export function openDoubts(draft: Draft, tables: Stored[]): Doubt[] {
  const policy = policyOf(draft, tables);
  const isText = (name: string) => columnOf(policy, name)?.type === "text";
  return (
    matchedFile(draft, tables)?.doubts.filter(({ columns }) => columns.length === 0 || !columns.every(isText)) ?? []
  );
}

export function needsKey(draft: Draft, tables: Stored[]): boolean {
  return draft.target?.mode === "merge" && storedOf(draft, tables)?.policy.primaryKey.length === 0;
}

/** What must be settled before a draft can be imported. The engine checks the rest against the data. */
export function obstacle(draft: Draft, drafts: Draft[], tables: Stored[]): string | null {
  const [label, table] = [labelOf(draft), tableOf(draft)];
  if (draft.isReading) return null;
  if (draft.failure) return `${label} cannot be read. Change its reading options, or leave it out.`;
  if (openDoubts(draft, tables).length > 0) return `Answer the question about ${label}.`;
  if (table === "") return `Name the table for ${label}.`;
  if (drafts.some((other) => other.id !== draft.id && !other.isReading && sameName(tableOf(other), table))) {
    return `Two files would both become ${table}. Combine them, or give each a table of its own.`;
  }
  if (!draft.target) {
    // One site is named for the whole import, and a replace would move a table there.
    if (new Set(drafts.flatMap((other) => storedOf(other, tables)?.site ?? [])).size > 1)
      return `The other files go to tables at different sites. Leave out ${label}, and import it afterwards.`;
    if (new Set(drafts.flatMap((other) => storedOf(other, tables)?.protection ?? [])).size > 1)
      return `The other files go to tables under different protections. Leave out ${label}, and import it afterwards.`;
    const isTaken = tables.some(({ name }) => sameName(name, table));
    return isTaken ? `There is already a table ${table}. Use another name for the new one.` : null;
  }
  if (!storedOf(draft, tables)) return `There is no longer a table ${table}.`;
  if (!draft.target.mode) return `Choose whether to append to ${table}, merge, or replace its rows.`;
  return needsKey(draft, tables) && draft.target.key.length === 0
    ? `Choose the key for the merge into ${table}.`
    : null;
}

/** Until a mode is chosen this is a replace, which any file can be compared under. `obstacle` keeps it from running. */
export function importOf(draft: Draft, tables: Stored[]): TableImport {
  const { target } = draft;
  return {
    files: filesOf(draft),
    table: tableOf(draft),
    mode: target ? (target.mode ?? "replace") : "create",
    policy: target?.mode !== null && hasOwnPolicy(draft, tables) ? policyOf(draft, tables) : null,
    ...(needsKey(draft, tables) && { key: target?.key }),
  };
}
