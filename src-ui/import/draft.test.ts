import { expect, test } from "vitest";
import type { ColumnPolicy, FilePreview } from "../backend/generated";
import { draftOf, partAt, tableOf, withDraft, withPreviews, type Draft, type Stored, type Target } from "./draft";
import { alike, combined, split, unusedSheets, withEverySheet } from "./grouping";
import { lowered, withColumn } from "./policy";
import { importOf, isDesigned, obstacle, policyOf, withPolicy } from "./request";

function column(name: string, given: Partial<ColumnPolicy> = {}): ColumnPolicy {
  return { name, type: "integer", sensitivity: "low", references: null, range: null, values: null, ...given };
}

function preview(table: string, columns = [column("id")], given: Partial<FilePreview> = {}): FilePreview {
  return {
    ...{ files: { sources: [partAt(`${table}.csv`).source], options: {} }, fileName: `${table}.csv`, table },
    ...{ bytes: 0, rows: 0, sample: [], notes: [], doubts: [], sheets: [], sheet: null, matches: [] },
    suggestions: [{ column: "id", sensitivity: "low", reason: "an identifier", secure: {}, values: null }],
    policy: { primaryKey: ["id"], columns },
    ...given,
  };
}

function read(files: FilePreview[], tables: Stored[] = []): Draft[] {
  const drafts = files.map(({ fileName }) => draftOf([partAt(fileName)]));
  return withPreviews(drafts, new Map(drafts.map(({ id }, at) => [id, files[at]!])), tables);
}

const one = (file: FilePreview, tables: Stored[] = []) => read([file], tables)[0]!;
const aimed = (draft: Draft, change: Partial<Target>) => ({ ...draft, target: { ...draft.target!, ...change } });
const references = (drafts: Draft[]) => drafts.map(({ policy }) => policy.columns[0]?.references);

const PEOPLE: Stored = {
  name: "People",
  site: "local",
  protection: "enclave",
  owner: null,
  policy: { primaryKey: ["id"], columns: [column("id")] },
};
const MAY = preview("may", [column("id"), column("age")], { matches: ["People"] });

test.each([
  ["high", 0],
  ["low", 0],
  ["none", 1],
] as const)("choosing %s where low is suggested gives %i warnings", (sensitivity, warnings) => {
  expect(lowered(withColumn(MAY.policy, "id", { sensitivity }), MAY.suggestions)).toHaveLength(warnings);
});

test("references follow a table that is renamed, even through an empty name", () => {
  let drafts = read([preview("people"), preview("visits", [column("id", { references: "people.id" })])]);
  for (const table of ["", "patients"]) drafts = withDraft(drafts, { ...drafts[0]!, table });
  expect(references(drafts)).toEqual([null, "patients.id"]);
});

test("references follow a file into the table that it matches", () => {
  const drafts = read([MAY, preview("visits", [column("id", { references: "may.id" })])], [PEOPLE]);
  expect(references(drafts)).toEqual([null, "People.id"]);
});

test("a table that exists is never touched without a choice, and a shared one never", () => {
  const draft = one(MAY, [PEOPLE]);
  expect(obstacle(draft, [draft], [PEOPLE])).toContain("Choose whether to append to People");
  expect(tableOf(one(MAY, [{ ...PEOPLE, owner: "a colleague" }]))).toBe("may");
});

test.each(["append", "merge", "replace"] as const)("%s sends a policy only once it is edited", (mode) => {
  const draft = aimed(one(MAY, [PEOPLE]), { mode });
  expect(importOf(draft, [PEOPLE])).toMatchObject({ table: "People", mode, policy: null });
  const shown = policyOf(draft, [PEOPLE]);
  expect(shown.columns.map(({ sensitivity }) => sensitivity)).toEqual(["low", "high"]);

  const open = { ...shown, columns: shown.columns.map((was) => ({ ...was, sensitivity: "none" as const })) };
  const sent = importOf(withPolicy(draft, open), [PEOPLE]).policy?.columns.map(({ sensitivity }) => sensitivity);
  expect(sent).toEqual([mode === "replace" ? "none" : "low", "none"]);
});

test.each([
  [
    ["Ward", "Patient ID"],
    ["patient_id", "ward"],
  ],
  [
    ["column_1", "column_2"],
    ["patient_id", "ward"],
  ],
  [
    ["Patient ID", "patient_id", "ward"],
    ["patient_id", "ward", "Patient ID"],
  ],
])("a file with %j is appended as %j", (inFile, shown) => {
  const tables = [{ ...PEOPLE, policy: { primaryKey: [], columns: [column("patient_id"), column("ward")] } }];
  const draft = aimed(
    one(
      preview(
        "People",
        inFile.map((name) => column(name)),
      ),
      tables,
    ),
    { mode: "append" },
  );
  expect(policyOf(draft, tables).columns.map(({ name }) => name)).toEqual(shown);
});

test("a new table cannot come with files for tables at different sites", () => {
  const tables = [PEOPLE, { ...PEOPLE, name: "visits", site: "lab" }];
  const drafts = read([MAY, preview("visits"), preview("wards")], tables);
  expect(obstacle(drafts[2]!, drafts, tables)).toContain("different sites");
  expect(obstacle(drafts[2]!, drafts.slice(1), tables)).toBeNull();
});

test("a merge into a table with no primary key needs a key", () => {
  const tables = [{ ...PEOPLE, policy: { ...PEOPLE.policy, primaryKey: [] } }];
  const draft = aimed(one(MAY, tables), { mode: "merge" });
  expect(obstacle(draft, [draft], tables)).toContain("key");
  expect(importOf(aimed(draft, { key: ["id"] }), tables).key).toEqual(["id"]);
});

test("a doubt stands in the way until its columns are text", () => {
  const draft = one({ ...MAY, doubts: [{ columns: ["age"], text: "Which?", choices: [] }] });
  expect(obstacle(draft, [draft], [])).toContain("Answer");
  expect(obstacle(withPolicy(draft, withColumn(draft.policy, "age", { type: "text" })), [draft], [])).toBeNull();
});

test("reading again keeps the analyst's decisions, and takes the rest from the file", () => {
  const draft = one(MAY, [PEOPLE]);
  const edited = {
    ...draft,
    target: null,
    table: "mine",
    policy: withColumn(draft.policy, "age", { sensitivity: "high" }),
  };
  const again = preview("may", [column("id"), column("age", { type: "float" })], { matches: ["People"] });
  const [after] = withPreviews([edited], new Map([[draft.id, again]]), [PEOPLE]);
  expect(after).toMatchObject({ table: "mine", target: null });
  expect(after?.policy.columns[1]).toMatchObject({ type: "float", sensitivity: "high" });
});

test("files with the same columns combine and split again, and cannot otherwise be one table", () => {
  const drafts = read([preview("a"), MAY, preview("A", [column("ID")])]);
  expect(obstacle(drafts[0]!, drafts, [])).toContain("Two files");
  expect(alike(drafts, drafts[1]!)).toHaveLength(1);
  const names = (all: Draft[]) => all.map(({ parts }) => parts.map(({ name }) => name).join("+"));
  const together = combined(drafts, drafts[0]!);
  expect(names(together)).toEqual(["a.csv+A.csv", "may.csv"]);
  expect(names(split(together, together[0]!))).toEqual(["a.csv", "A.csv", "may.csv"]);
});

test("only a new or replaced table is designed, and only under a protection with a choice", () => {
  const tables: Stored[] = [{ ...PEOPLE, protection: "ciphertext" }];
  const [fresh, matched] = [one(MAY), one(MAY, tables)];
  expect(isDesigned(fresh, tables, "ciphertext")).toBe(true);
  expect(isDesigned(fresh, tables, "enclave")).toBe(false);
  expect(isDesigned(aimed(matched, { mode: "replace" }), tables, "enclave")).toBe(true);
  expect(isDesigned(aimed(matched, { mode: "append" }), tables, "ciphertext")).toBe(false);
});

test("a new table does not come with tables of different protections, one of which it would change", () => {
  const tables: Stored[] = [PEOPLE, { ...PEOPLE, name: "wards", protection: "ciphertext" }];
  const drafts = read([preview("beds"), MAY, preview("wards")], tables);
  expect(obstacle(drafts[0]!, drafts, tables)).toContain("different protections");
});

test("every sheet is offered once", () => {
  const book = one({ ...MAY, sheets: ["a", "b", "c"], sheet: "b" });
  const drafts = withEverySheet([book], book);
  expect(drafts.map(({ options }) => options.sheet)).toEqual(["b", "a", "c"]);
  expect(unusedSheets(drafts, drafts[0]!)).toEqual([]);
});
