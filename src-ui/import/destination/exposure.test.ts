import { expect, test } from "vitest";
import type { ColumnPolicy } from "../../backend/generated";
import { exposures } from "./exposure";

const column = (name: string, given: Partial<ColumnPolicy> = {}): ColumnPolicy => ({
  ...{ name, type: "text", sensitivity: "high", references: null, range: null, values: null },
  ...given,
});
const columns = [
  column("id"),
  column("patient", { references: "patients.id" }),
  column("ward", { values: ["A", "B"] }),
  column("Total cost"),
  column("age", { range: ["0", "120"] }),
  column("region", { sensitivity: "low", values: ["North"] }),
];

function check(workload: string | null): string[] {
  const found = exposures([{ table: "visits", policy: { columns, primaryKey: ["id"] } }], workload);
  return found.map(({ column, use }) => `${column} ${use}`);
}

test("with no workload, high keys, references, lists and ranges are taken to be used", () => {
  expect(check(null)).toEqual(["id joined", "patient joined", "ward grouped", "age filtered"]);
});

test("a workload's filters, joins and groups are found", () => {
  const sql = `SELECT count(*) FROM Visits v JOIN p ON v.patient = p.key WHERE ("Total cost" > 3) GROUP BY ward`;
  expect(check(sql)).toEqual(["patient joined", "ward grouped", "Total cost filtered"]);
  expect(check("SELECT max(id, 2), upper(ward) FROM visits GROUP BY 2")).toEqual(["ward grouped"]);
  expect(check("SELECT 1 FROM visits WHERE 1 IN (SELECT patient FROM p) AND id = 2")).toEqual(["id filtered"]);
});

test("what is only read, is not high, or is of another table does not count", () => {
  expect(check("SELECT id, ward FROM visits WHERE region = 'ward' OR $id -- patient\nORDER BY id")).toEqual([]);
  expect(check("SELECT 1 FROM staff WHERE id = 1; SELECT id FROM visits")).toEqual([]);
});
