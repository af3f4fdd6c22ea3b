import { Builder } from "./harness/Builder";
import { PAYROLL, PAYROLL_SQL, STAFF_CSV } from "./harness/staff";
import { expect, test } from "./harness/test";

test.beforeEach(({ app, machine }) => app.importFile(machine.file("staff.csv", STAFF_CSV)));

test("a query is saved, changed, restored, moved, found, duplicated and deleted", async ({ app, page }) => {
  const builder = new Builder(app);
  const list = app.sidebar.getByRole("region", { name: "Saved queries" });
  const named = (name: string) => list.getByRole("button", { name, exact: true });
  await app.write(PAYROLL_SQL);
  await builder.save("Payroll", "Finance/Monthly");
  await named("Monthly").click();
  await expect(named("Payroll")).toBeHidden();
  await named("Monthly").click();

  await app.editor.click();
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.insertText(" LIMIT 1");
  await expect(page.getByText("Unsaved changes")).toBeVisible();
  await page.keyboard.press("ControlOrMeta+S");
  await expect(page.getByText("Unsaved changes")).toBeHidden();

  await builder.menu(named("More for Payroll"), "Earlier versions");
  await expect(app.dialog.getByRole("group", { name: "Its query" })).toHaveText(PAYROLL_SQL);
  await app.button("Restore").click();
  await expect(app.dialog).toBeHidden();
  await builder.run();
  await app.expectRows(PAYROLL);

  await builder.menu(named("More for Payroll"), "Rename or move");
  await app.field("Name").fill("Wages");
  await app.field("Folder").fill("People");
  await app.field("Folder").press("Enter");
  await expect(named("People")).toBeVisible();
  await expect(named("Finance")).toBeHidden();
  await app.tab("Wages").press("Delete");

  await builder.menu(named("More for Wages"), "Duplicate");
  await app.button("Duplicate").click();
  await expect(app.tab("Wages copy")).toBeVisible();
  await app.field("Search the saved queries").fill("copy");
  await expect(named("Wages")).toBeHidden();
  await builder.menu(named("More for Wages copy"), "Delete");
  await app.button("Delete query").click();
  await expect(list).toContainText("Nothing has that name");

  await app.button("Search").click();
  await page.getByRole("option", { name: "People / Wages" }).click();
  await expect(app.tab("Wages")).toHaveAttribute("aria-selected", "true");
});

test("a saved query keeps its chart, is a source of steps, and says when its table is gone", async ({ app, page }) => {
  const builder = new Builder(app);
  await builder.start("staff");
  await builder.summarize([["Sum", "salary"]], ["department"]);
  await builder.run();
  await builder.chart();
  await builder.save("Payroll");
  await app.tab("Payroll").press("Delete");

  await builder.start("Payroll");
  await builder.summarize([["Maximum", "Sum of salary"]]);
  await builder.run();
  await app.expectRows([["169650.60"]]);
  await builder.save("Largest");
  await builder.menu(app.button("More for Payroll"), "Delete");
  await app.button("Delete query").click();
  await expect(app.dialog.getByRole("alert")).toContainText("Largest");
  await app.button("Cancel").click();

  await app.button("Payroll").click();
  for (const name of ["Pay", "Sum of salary"]) {
    await builder.settle();
    await builder.rename(builder.steps.getByLabel("Name of the measure"), name);
    await builder.run();
    await expect(app.result.getByRole("img", { name: `Bar chart of ${name} by department` })).toBeVisible();
  }
  await app.field("Show the result as").getByRole("button", { name: "Table" }).click();
  await app.expectRows(PAYROLL);
  await app.button("Chart").click();

  await app.button(/^staff/).click();
  await app.button("Manage").click();
  await app.page.getByRole("menuitem", { name: "Drop table" }).click();
  await app.dialog.getByRole("button", { name: "Drop table" }).click();
  await app.button("Payroll").click();
  await expect(builder.step(1).getByRole("status")).toContainText("staff");
  await expect(builder.step(2).getByLabel("Name of the measure")).toHaveValue("Sum of salary");
  await expect(page.getByText("Unsaved changes")).toBeHidden();
});
