// Which `high` columns queries will filter, join or group by: what an enclave's access patterns would give away.
import type { ColumnPolicy, NamedPolicy, TablePolicy } from "../../backend/generated";

export type Use = "filtered" | "joined" | "grouped";
export type Exposure = { table: string; column: string; use: Use };

const TOKEN = /--.*|\/\*[^]*?\*\/|'(?:[^']|'')*'|"(?:[^"]|"")*"|[$:]?[\p{L}\p{N}_]+|[(),;]/gu;

/** The words that begin a clause, and what the clause does with the columns in it. */
const CLAUSES = new Map<string, Use | "selected" | null>([
  ["select", "selected"],
  ...["where", "having"].map((word) => [word, "filtered"] as const),
  ...["on", "using"].map((word) => [word, "joined"] as const),
  ...["group", "partition"].map((word) => [word, "grouped"] as const),
  ...["join", "order", "limit", "union", "except", "intersect"].map((word) => [word, null] as const),
]);

/** One depth of brackets. `selected` has the words of each item of its select list. */
type Level = { clause: Use | "selected" | null; selected: string[][] };
type Statement = { names: Set<string>; uses: Map<string, Use> };

/** By words alone, as the tables do not exist yet to plan against. It only ever leads to a recommendation. */
function statementsOf(workload: string): Statement[] {
  const fresh = (): Statement => ({ names: new Set(), uses: new Map() });
  let statement = fresh();
  let level: Level = { clause: null, selected: [] };
  const [statements, outer] = [[statement], [] as Level[]];

  for (const [token] of workload.toLowerCase().matchAll(TOKEN)) {
    if (/^(--|\/\*|')/.test(token)) continue;
    if (token === ";") statements.push((statement = fresh()));
    else if (token === "(") {
      outer.push(level);
      level = { clause: level.clause, selected: level.selected.slice(-1) };
    } else if (token === ")") level = outer.pop() ?? level;
    else if (token === "select") level = { clause: "selected", selected: [[]] };
    else if (CLAUSES.has(token)) level.clause = CLAUSES.get(token) ?? null;
    else if (token === "from" && level.clause === "selected") level.clause = null;
    else if (token === ",") level.selected.push([]);
    else {
      const name = token.replace(/^"|"$/g, "");
      const { clause, selected } = level;
      statement.names.add(name);
      if (clause === "selected") selected.at(-1)?.push(name);
      else if (clause) {
        const meant = (clause === "grouped" && selected[Number(token) - 1]) || [name];
        for (const word of meant) statement.uses.set(word, clause);
      }
    }
  }
  return statements;
}

function likelyUse({ name, references, values, range }: ColumnPolicy, { primaryKey }: TablePolicy): Use | undefined {
  if (references !== null || primaryKey.includes(name)) return "joined";
  if (values) return "grouped";
  return range ? "filtered" : undefined;
}

/** With no workload, keys and references are taken to be joined, lists of values grouped, and ranges filtered. */
export function exposures(tables: NamedPolicy[], workload: string | null): Exposure[] {
  const statements = workload === null ? null : statementsOf(workload);
  return tables.flatMap(({ table, policy }) => {
    const own = statements?.filter(({ names }) => names.has(table.toLowerCase()));
    return policy.columns.flatMap((column) => {
      const use = own
        ? own.map(({ uses }) => uses.get(column.name.toLowerCase())).find(Boolean)
        : likelyUse(column, policy);
      return column.sensitivity === "high" && use ? { table, column: column.name, use } : [];
    });
  });
}
