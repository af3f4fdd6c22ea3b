import type { Step } from "../../backend/generated";

type Table = { name: string; policy: { columns: { references: string | null }[] } };

const refersTo = (from: Table, to: Table): boolean =>
  from.policy.columns.some(({ references }) => references?.toLowerCase().startsWith(`${to.name.toLowerCase()}.`));

/** The other tables that refer to one that these steps read, or that one of them refers to. */
export function relatedTables<T extends Table>(tables: T[], steps: Step[]): T[] {
  const read = tables.filter(({ name }) =>
    steps.some((step) => "source" in step && step.source.kind === "table" && step.source.name === name),
  );
  return tables.filter(
    (table) => !read.includes(table) && read.some((other) => refersTo(table, other) || refersTo(other, table)),
  );
}
