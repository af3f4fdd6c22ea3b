import { expect, test } from "vitest";
import { draftOf, importOf, lowered, obstacle, renamed, withColumn, type Draft } from "./draft";

function draft(table: string, references: string | null = null): Draft {
  return draftOf({
    source: { kind: "path", path: `${table}.csv` },
    fileName: `${table}.csv`,
    table,
    bytes: 0,
    rows: 0,
    sample: [],
    notes: [],
    suggestions: [{ column: "id", sensitivity: "low", reason: "an identifier" }],
    policy: {
      primaryKey: ["id"],
      columns: [{ name: "id", type: "integer", sensitivity: "low", references, range: null, values: null }],
    },
  });
}

test.each([
  ["high", 0],
  ["low", 0],
  ["none", 1],
] as const)("choosing %s where low is suggested gives %i warnings", (sensitivity, warnings) => {
  const { policy, file } = withColumn(draft("people"), "id", { sensitivity });
  expect(lowered(policy, file.suggestions)).toHaveLength(warnings);
});

test("references follow a table that is renamed, even through an empty name", () => {
  const drafts = [draft("people"), draft("visits", "people.id"), draft("bills", "visits.id")];
  const after = renamed(renamed(drafts, 0, ""), 0, "patients");
  expect(after.map(({ policy }) => policy.columns[0]?.references)).toEqual([null, "patients.id", "visits.id"]);
});

test("a table that exists is never touched without a choice", () => {
  const people = draft("people");
  const stored = [{ name: "People", policy: people.policy }];
  expect(obstacle([people], stored)).toContain("exists");
  expect(importOf({ ...people, ifExists: "append" }, stored)).toMatchObject({
    table: "People",
    mode: "append",
    policy: null,
  });
  expect(importOf({ ...people, ifExists: "replace" }, stored)).toMatchObject({ mode: "replace", policy: null });
  expect(importOf({ ...people, ifExists: "replaceWithPolicy" }, stored).policy).toBe(people.policy);
});

test("two files cannot become one table", () => {
  expect(obstacle([draft("a"), draft("A")], [])).toContain("Two files");
  expect(obstacle([draft("a"), draft("b")], [])).toBeNull();
});
