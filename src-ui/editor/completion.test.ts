import { expect, test } from "vitest";
import type { NamedPolicy } from "../backend/generated";
import { completions, type Completion } from "./completion";

function table(table: string, names: string[]): NamedPolicy {
  const plain = { type: "text", sensitivity: "high", references: null, range: null, values: null } as const;
  return { table, policy: { primaryKey: [], columns: names.map((name) => ({ name, ...plain })) } };
}

const tables = [table("patients", ["id", "full name"]), table("order", ["total"])];

/** What is offered where `|` stands. */
function offered(sql: string, kind?: Completion["kind"]): string[] {
  const all = completions(sql.replace("|", ""), sql.indexOf("|"), { tables, functions: ["abs"] });
  return all.filter((item) => !kind || item.kind === kind).map(({ text }) => text);
}

test("tables follow FROM and JOIN, quoted where they must be", () => {
  expect(offered("select * from pa|")).toEqual(["patients", '"order"']);
});

test("a qualifier narrows the offer to its table, by name or alias", () => {
  expect(offered('select P.| from patients as p join "order" o')).toEqual(["id", '"full name"']);
  expect(offered('select o.to| from patients p join "order" o')).toEqual(["total"]);
  expect(offered('select "order".| from "order"')).toEqual(["total"]);
  expect(offered("select 1.| from patients")).toEqual([]);
});

test("columns come from the tables that are mentioned, or from all until one is", () => {
  expect(offered("select | from Patients", "column")).toEqual(["id", '"full name"']);
  expect(offered("select |", "column")).toHaveLength(3);
});
