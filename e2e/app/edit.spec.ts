import { scan } from "./harness/axe";
import { STAFF_CSV } from "./harness/staff";
import { load } from "./harness/stock";
import { expect, test } from "./harness/test";

test("an UPDATE runs only once confirmed, and only on the rows that were counted", async ({ app, seed }) => {
  await load(seed, STAFF_CSV, "staff", "local");
  await app.write("UPDATE staff SET salary = 1 WHERE department = $department");
  await app.field("department").fill("Oncology");
  await app.button("Run").click();
  await expect(app.dialog).toContainText("2 of 5 rows in staff will be updated");

  const other = { sql: "DELETE FROM staff WHERE id = 3", parameters: {} };
  const { state } = await seed.call("previewEdit", other);
  const job = await seed.call("startEdit", { ...other, cascade: false, state });
  await expect.poll(async () => (await seed.call("jobStatus", { job })).state).toBe("done");

  await app.button("Update 2 rows").click();
  await app.button("Count again").click();
  await app.button("Update 1 row").click();
  await app.button("Done").click();
  await app.run("SELECT id FROM staff WHERE salary = 1");
  await app.expectRows([["4"]]);
});

test("a person is erased without SQL, with the rows that refer to them", async ({ app, machine, page }) => {
  const shifts = machine.file("shifts.csv", "id,staff_id\n11,2\n12,2\n13,4\n");
  await app.chooseFiles(machine.file("staff.csv", STAFF_CSV), shifts);
  await app.button("Encrypt and import").click();
  await app.button("Done").click();
  await app.run("SELECT full_name FROM staff");
  await app.rows();

  await app.button("staff 5").click();
  await app.button("Manage").click();
  await page.getByRole("menuitem", { name: "Erase rows" }).click();
  await app.field("Column").selectOption("email");
  await app.field("Values").fill("o'neil@example.org");
  await expect(app.disclosure).toContainText("staff.email");
  await scan(page, "erase rows");
  await app.button("Find rows").click();
  await expect(app.dialog).toContainText("No row of staff matches");

  await app.button("Back").click();
  await app.field("Values").fill("tomas@example.org\nhana@example.org");
  await app.button("Find rows").click();
  await expect(app.dialog.getByRole("listitem")).toContainText(["2 of 3 rows in shifts", "export"]);
  await expect(app.button("Erase 2 rows")).toBeDisabled();
  await app.field("Erase these too").check();
  await app.button("Erase 4 rows").click();
  await app.button("Done").click();
  await expect(app.button("staff 3")).toBeVisible();
  await expect(app.button("shifts 1")).toBeVisible();

  await app.button("Manage").click();
  await page.getByRole("menuitem", { name: "Drop table" }).click();
  await expect(app.dialog).toContainText("The rows of shifts refer to it");
  await app.button("Cancel").click();

  await app.tab("Query 1").click();
  await expect(app.result).toContainText("No result yet");
});
