import { STAFF_CSV } from "./harness/staff";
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

test("a malformed file is named with its line, and imports nothing", async ({ app, machine }) => {
  await app.chooseFiles(machine.file("torn.csv", "a,b\n1,2\n3,4,5\n"));
  await expect(app.dialog.getByRole("alert")).toContainText(/torn\.csv.*3/);
  await app.button("Close").click();
  await expect(app.sidebar).toContainText("No tables yet");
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

test("a table is appended to, replaced and dropped only by choice", async ({ app, machine }) => {
  const file = machine.file("staff.csv", STAFF_CSV);
  await app.importFile(file);

  await app.chooseFiles(machine.file("new-staff.csv", STAFF_CSV.replace(/^\d/gm, "1$&")));
  await app.field("Table name").fill("staff");
  await expect(app.button("Encrypt and import")).toBeDisabled();
  await app.field("This table exists").selectOption("append");
  await app.button("Encrypt and import").click();
  await app.button("Done").click();
  await expect(app.button("staff 10")).toBeVisible();

  await app.chooseFiles(file);
  await app.field("This table exists").selectOption("replace");
  await app.button("Encrypt and import").click();
  await app.button("Done").click();

  await app.button("staff 5").click();
  await app.button("Drop table").click();
  await app.dialog.getByRole("button", { name: "Drop table" }).click();
  await expect(app.sidebar).toContainText("No tables yet");
});

test("dropped files open the wizard, and land together", async ({ app, page }) => {
  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(["id,floor\n1,3\n2,4\n"], "wards.csv"));
    // Larger than one piece of an upload.
    const beds = Array.from({ length: 5_000 }, (_, id) => `${id},${"x".repeat(1_000)}\n`);
    transfer.items.add(new File(["id,note\n", ...beds], "beds.csv"));
    return transfer;
  });
  await page.getByRole("main").dispatchEvent("drop", { dataTransfer });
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
