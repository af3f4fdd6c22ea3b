// What the analyst has decided so far about each table's files. Every function returns new drafts.
import type { FilePreview, ImportMode, ReadOptions, Source, TableInfo, TablePolicy } from "../backend/generated";
import { nameOf } from "../backend/fileName";
import { sameName } from "../backend/names";
import { columnOf, withEditsKept, withReferencesMoved } from "./policy";

/** A file, or in the window a folder. */
export type Part = { source: Source; name: string };

export type Target = {
  table: string;
  /** Replacing destroys rows, so nothing is chosen for the analyst. */
  mode: Exclude<ImportMode, "create"> | null;
  /** For a merge into a table with no primary key. */
  key: string[];
  /** Null until the analyst changes the policy that carries over. */
  edited: TablePolicy | null;
  /** The analyst has asked for a comparison before choosing a mode. */
  mayCompare?: true;
};

export type Draft = {
  id: number;
  parts: Part[];
  /** The folder that the parts came from, if they came from one. */
  folder: string | null;
  options: ReadOptions;
  isReading: boolean;
  /** The last preview that succeeded. It is out of date while `isReading` or `failure` is set. */
  file: FilePreview | null;
  failure: unknown;
  /** The name and policy of a new table. */
  table: string;
  policy: TablePolicy;
  /** The table that the rows go into, in place of a new one. */
  target: Target | null;
};

export type Stored = Pick<TableInfo, "name" | "policy" | "owner" | "site" | "protection">;

let lastId = 0;

export function draftOf(parts: Part[], given: Partial<Draft> = {}): Draft {
  const policy = { columns: [], primaryKey: [] };
  const unread = { folder: null, options: {}, isReading: true, file: null, failure: null };
  return { ...unread, table: "", policy, target: null, ...given, id: ++lastId, parts };
}

export const targetOf = (table: string): Target => ({ table, mode: null, key: [], edited: null });

export const tableOf = (draft: Draft): string => draft.target?.table ?? draft.table.trim();

export function labelOf({ parts, folder, options: { sheet } }: Draft): string {
  const more = parts.length > 1 ? ` and ${parts.length - 1} more` : "";
  const files = folder ?? `${parts[0]?.name}${more}`;
  return sheet === undefined ? files : `${sheet} in ${files}`;
}

/** The preview, unless it is out of date. */
export const currentFile = (draft: Draft): FilePreview | null => (draft.isReading || draft.failure ? null : draft.file);

/** Puts a draft in the place of its earlier self. References to its table follow it to another name. */
export function withDraft(drafts: Draft[], changed: Draft): Draft[] {
  const before = drafts.find(({ id }) => id === changed.id);
  if (!before) return drafts;
  return drafts
    .map((draft) => (draft === before ? changed : draft))
    .map((draft) => ({ ...draft, policy: withReferencesMoved(draft.policy, tableOf(before), tableOf(changed)) }));
}

/** Tables that were shared with this workspace are read-only. */
export const writable = <T extends Stored>(tables: T[]): T[] => tables.filter(({ owner }) => owner === null);

function likelyTarget({ table, matches }: FilePreview, tables: Stored[]): Target | null {
  const names = writable(tables).map(({ name }) => name);
  const namesake = names.find((name) => sameName(name, table));
  const name = namesake ?? matches.find((match) => names.includes(match));
  return name === undefined ? null : targetOf(name);
}

/** New columns take their types from a new reading, unless the analyst has chosen them. */
function retyped({ target, file: earlier }: Draft, file: FilePreview, tables: Stored[]): Target | null {
  if (!target?.edited) return target;
  const stored = tables.find(({ name }) => name === target.table)?.policy;
  const columns = target.edited.columns.map((column) => {
    const isInferred = !columnOf(stored, column.name) && columnOf(earlier?.policy, column.name)?.type === column.type;
    return isInferred ? { ...column, type: columnOf(file.policy, column.name)?.type ?? column.type } : column;
  });
  return { ...target, edited: { ...target.edited, columns } };
}

/** Lays previews over their drafts, by id, and keeps what the analyst had decided. */
export function withPreviews(drafts: Draft[], previews: Map<number, FilePreview>, tables: Stored[]): Draft[] {
  // First under the engine's names, which are those that its suggested references use.
  let result = drafts.map((draft) => {
    const file = previews.get(draft.id);
    if (!file) return draft;
    const policy = draft.file ? withEditsKept(draft.file.policy, draft.policy, file.policy) : file.policy;
    const parts = file.files.sources.map((source, at) =>
      source.kind === "path" ? partAt(source.path) : draft.parts[at]!,
    );
    return { ...draft, parts, file, policy, table: file.table, target: null, isReading: false, failure: null };
  });
  for (const before of drafts) {
    const [file, read] = [previews.get(before.id), result.find(({ id }) => id === before.id)];
    if (!file || !read) continue;
    const isNamed = before.table !== (before.file?.table ?? "");
    const table = isNamed ? before.table : (before.folder?.replaceAll(".", "_") ?? file.table);
    // A table that was on offer and has been turned down is not chosen again.
    const wasOffered = before.file?.sheet === file.sheet && likelyTarget(before.file, tables) !== null;
    const target = retyped(before, file, tables) ?? (wasOffered ? null : likelyTarget({ ...file, table }, tables));
    result = withDraft(result, { ...read, table, target });
  }
  return result;
}

export function partAt(path: string): Part {
  return { source: { kind: "path", path }, name: nameOf({ path }) };
}
