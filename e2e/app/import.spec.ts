import { mkdirSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { repository } from "./harness/programs";
import { STAFF_CSV, STAFF_NEXT_CSV } from "./harness/staff";
import { load } from "./harness/stock";
import { expect, test } from "./harness/test";

test("the wizard reads and writes a policy file, and a false fact stops the import", async ({ app, machine }) => {
  await app.chooseFiles(machine.file("staff.csv", STAFF_CSV));
  const policy = '[tables.staff.columns]\nhired = { sensitivity = "none" }\nsalary = { range = [0, 100000] }\n';
  await app.field("Policy file").setInputFiles(machine.file("policy.toml", policy));
  await expect(app.field("Sensitivity of hired").getByRole("radio", { name: "None" })).toBeChecked();
  expect(await app.download(app.button("Save policy"))).toMatch(/hired.*"none"/);

  await app.button("Encrypt and import").click();
  await expect(app.dialog.getByRole("alert")).toContainText("salary");

  await app.button("Facts of salary").click();
  await app.field("Greatest").fill("200000");
  await app.page.keyboard.press("Escape");
  await app.button("Encrypt and import").click();
  await expect(app.dialog).toContainText("5 rows imported");
});

test("a file that cannot be read is named with its line, and its reading options can mend it", async ({
  app,
  machine,
}) => {
  const torn = machine.file("torn.csv", "a,b\n1,2\n3,4,5\n6,7\n");
  await app.chooseFiles(torn, machine.file("staff.csv", STAFF_CSV));
  await expect(app.dialog.getByRole("alert")).toContainText(/torn\.csv.*3/);
  await expect(app.button("Encrypt and import")).toBeDisabled();

  await app.field("Lines to skip").fill("3");
  await app.field("First row").selectOption("Is data");
  await app.button("Encrypt and import").click();
  await expect(app.dialog).toContainText("torn: 1 row imported");
  await expect(app.dialog).toContainText("staff: 5 rows imported");
});

test("what a file cannot settle is asked before it is imported", async ({ app, machine }) => {
  await app.chooseFiles(machine.file("fees.csv", "paid;fee\r\n03/04/2026;1.234,50\r\n05/06/2026;7,25\r\n"));
  const doubt = app.dialog.getByRole("group", { name: /paid/ });
  await expect(doubt).toBeVisible();
  await expect(app.button("Encrypt and import")).toBeDisabled();
  await doubt.getByRole("button", { name: /^day/i }).click();
  // One Escape throws nothing away.
  await app.page.keyboard.press("Escape");
  await expect(app.button("Close")).toBeFocused();
  await app.button("Encrypt and import").click();
  await expect(app.dialog).toContainText(/fees: 2 rows imported.*decimal comma/s);
  await app.button("Query fees").click();
  await app.button("Run").click();
  await app.expectRows([
    ["2026-04-03", "1234.50"],
    ["2026-06-05", "7.25"],
  ]);
});

test("a workbook gives one sheet or each, and a folder one table or one for each file", async ({ app, machine }) => {
  await app.chooseFiles(path.join(repository, "e2e/fixtures/hospital.xlsx"));
  await expect(app.dialog.getByRole("note")).toContainText("The others are beds");
  await app.field("Sheet").selectOption("beds");
  await expect(app.field("Sensitivity of ward_id")).toBeVisible();
  await app.button("Import every sheet").click();

  mkdirSync(path.join(machine.folder, "shifts/spring"), { recursive: true });
  machine.file("shifts/spring/may.csv", "nurse,hours\nImogen,8\nTomas,12\n");
  machine.file("shifts/june.jsonl.gz", gzipSync('{"nurse": "Priya", "hours": 6}\n'));
  machine.file("shifts/._may.csv", "\0");
  await app.field("Folder to import").setInputFiles(path.join(machine.folder, "shifts"));
  await app.button("shifts").click();
  await expect(app.field("Table name")).toHaveValue("shifts");
  await app.button("Split into tables").click();
  await app.button("june.jsonl.gz").click();
  await expect(app.field("Table name")).toHaveValue("june");
  await app.button("Combine into one table").click();
  await app.field("Table name").fill("summer");
  await app.button("Encrypt and import").click();
  for (const table of ["wards: 2", "beds: 3", "summer: 3"])
    await expect(app.dialog).toContainText(`${table} rows imported`);
});

test("reading a file can be cancelled, and its upload is discarded", async ({ app, machine, page }) => {
  await page.route("**/api/appendUpload", async (route) => {
    await app.button("Cancel").click();
    await route.continue();
  });
  const discarded = page.waitForResponse("**/api/discardUpload");
  await app.chooseFiles(machine.file("staff.csv", STAFF_CSV));
  expect((await discarded).ok()).toBe(true);
  await expect(app.button("Choose files")).toBeVisible();
  await expect(app.dialog.getByRole("alert")).toHaveCount(0);
});

test("next month's file finds its table, and is merged, appended or put in its place only by choice", async ({
  app,
  machine,
}) => {
  const choose = (mode: string) => app.dialog.getByRole("radio", { name: mode }).click();
  const finish = async (table: string) => {
    await app.button("Encrypt and import").click();
    await app.button("Done").click();
    await expect(app.button(table)).toBeVisible();
  };
  const file = machine.file("staff.csv", STAFF_CSV);
  await app.importFile(file);

  await app.chooseFiles(machine.file("export (2).csv", STAFF_NEXT_CSV.replace("full_name", "Full Name")));
  await expect(app.field("Import into")).toHaveValue("staff");
  await expect(app.field("Comparison")).toContainText("1 new · 1 changed · 3 repeated");
  await expect(app.button("Encrypt and import")).toBeDisabled();
  await choose("Append");
  await expect(app.dialog).toContainText("already has the id of 4 rows");
  await expect(app.field("Sensitivity of Full Name")).toBeHidden();
  await choose("Merge by key");
  await finish("staff 6");

  const joiners = STAFF_CSV.replace("hired", "hired,desk").replace(/^\d.*/gm, "1$&,4");
  await app.button("staff 6").click();
  await app.button("Add rows").click();
  await app.field("Files to import").setInputFiles(machine.file("joiners.csv", joiners));
  await choose("Append");
  await expect(app.field("Sensitivity of desk").getByRole("radio", { name: "High" })).toBeChecked();
  await finish("staff 11");

  await app.chooseFiles(file);
  await choose("Replace");
  await expect(app.field("Comparison")).toContainText("6 only in the table, and will be lost");
  await finish("staff 5");
});

test("a table with no primary key warns of a repeated file, and merges by a chosen key", async ({
  app,
  machine,
  seed,
}) => {
  const rota = "nurse,day,hours\nImogen,Mon,8\nImogen,Tue,8\nTomas,Mon,8\n";
  await load(seed, rota, "rota", "local");
  await app.refresh();
  await app.chooseFiles(machine.file("rota.csv", rota));
  await app.dialog.getByRole("radio", { name: "Append" }).click();
  await expect(app.field("Comparison")).toContainText(/0 new · 3 repeated.*already/s);
  await app.button("Leave out rota.csv").click();

  await app.field("Files to import").setInputFiles(machine.file("fix.csv", "nurse,day,hours\nImogen,Tue,4\n"));
  await app.dialog.getByRole("radio", { name: "Merge by key" }).click();
  await expect(app.button("Encrypt and import")).toBeDisabled();
  for (const name of ["nurse", "day"])
    await app.dialog.getByRole("checkbox", { name: new RegExp(` ${name}$`) }).check();
  await expect(app.field("Comparison")).toContainText("0 new · 1 changed");
  await app.button("Encrypt and import").click();
  await expect(app.dialog).toContainText("3 in all");
});

test("dropped files open the wizard, and land together", async ({ app }) => {
  // Larger than one piece of an upload.
  const beds = Array.from({ length: 5_000 }, (_, id) => `${id},${"x".repeat(1_000)}\n`);
  await app.drop({ "wards.csv": "id,floor\n1,3\n2,4\n", "beds.csv": `id,note\n${beds.join("")}` });
  await app.button("Encrypt and import").click();
  await expect(app.dialog).toContainText("wards: 2 rows imported");
  await expect(app.dialog).toContainText("beds: 5,000 rows imported");
});

test("the server's view sets the stored bytes beside the analyst's rows", async ({ app, machine, page }) => {
  await app.importFile(machine.file("staff.csv", STAFF_CSV));
  await app.button("staff 5").click();
  await expect(page.getByRole("row", { name: /^ssn/ })).toContainText("High");

  await app.tab("Server’s view").click();
  const row = page.getByRole("table", { name: "Server's view" }).getByRole("row", { name: /ssn/ });
  await expect(row.getByRole("cell").nth(0)).toContainText("900-12-3456");
  await expect(row.getByRole("cell").nth(1)).toHaveText(/^([0-9a-f]{2} ){15,}/);
  await expect(row.getByRole("cell").nth(2)).not.toContainText("900-");
});
