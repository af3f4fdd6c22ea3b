// What to offer at the cursor. The text is unfinished, so this reads words rather than parsing.
import type { NamedPolicy } from "../backend/generated";
import { isKeyword, KEYWORDS, NAME, quoted, unquoted } from "./identifiers";

export type Schema = { tables: NamedPolicy[]; functions: string[] };
export type Completion = {
  kind: "column" | "table" | "keyword" | "function";
  label: string;
  text: string;
  detail?: string;
};

const WORD_AT_END = /[\p{L}\p{N}_]*$/u;
const QUALIFIER_AT_END = new RegExp(String.raw`(${NAME})\.$`, "u");

const fold = (identifier: string) => unquoted(identifier).toLowerCase();

/** Each table that the text mentions, by its own name and by its alias. */
function tablesInScope(sql: string, tables: NamedPolicy[]): Map<string, NamedPolicy> {
  const byName = new Map(tables.map((table) => [table.table.toLowerCase(), table]));
  const words = (sql.match(new RegExp(String.raw`${NAME}|\S`, "gu")) ?? []).filter((word) => fold(word) !== "as");
  const scope = new Map<string, NamedPolicy>();
  words.forEach((word, at) => {
    const table = byName.get(fold(word));
    if (!table) return;
    scope.set(fold(word), table);
    const alias = words[at + 1];
    if (alias && /^["\p{L}_]/u.test(alias) && !isKeyword(alias)) scope.set(fold(alias), table);
  });
  return scope;
}

function columnsOf({ table, policy }: NamedPolicy): Completion[] {
  return policy.columns.map(({ name, type, sensitivity }) => ({
    kind: "column",
    label: name,
    text: quoted(name),
    detail: `${table} · ${type} · ${sensitivity}`,
  }));
}

/** The most likely kinds come first. */
export function completions(sql: string, cursor: number, schema: Schema): Completion[] {
  const before = sql.slice(Math.max(0, cursor - 200), cursor).replace(WORD_AT_END, "");
  const scope = tablesInScope(sql, schema.tables);

  if (before.endsWith(".")) {
    const table = scope.get(fold(QUALIFIER_AT_END.exec(before)?.[1] ?? ""));
    return table ? columnsOf(table) : [];
  }
  const tables = schema.tables.map(({ table }): Completion => ({ kind: "table", label: table, text: quoted(table) }));
  if (/\b(from|join)\s+$/i.test(before)) return tables;

  return [
    ...(scope.size > 0 ? [...new Set(scope.values())] : schema.tables).flatMap(columnsOf),
    ...KEYWORDS.map((word): Completion => ({ kind: "keyword", label: word, text: word })),
    ...tables,
    ...schema.functions.map((name): Completion => ({ kind: "function", label: name, text: name })),
  ];
}
