import { PAYROLL, PAYROLL_SQL, STAFF_CSV } from "./harness/staff";
import { expect, test } from "./harness/test";

test("from the first run, through import and annotation, to a disclosure and a result", async ({
  firstRun: app,
  machine,
  page,
}) => {
  await expect(page.getByRole("heading", { name: "Create your workspace" })).toBeVisible();
  expect(page.url()).not.toContain("token");
  expect((await app.createWorkspace()).length).toBeGreaterThan(20);

  await app.chooseFiles(machine.file("staff.csv", STAFF_CSV));
  const level = (column: string, name: string) => app.field(`Sensitivity of ${column}`).getByRole("radio", { name });
  await expect(level("ssn", "High")).toBeChecked();
  await expect(app.field("Type of badge")).toHaveValue("text");
  await expect(app.field("Type of salary")).toHaveValue("decimal");
  await expect(app.field("id is in the primary key")).toBeChecked();

  await level("ssn", "None").click();
  await expect(app.dialog.getByRole("row", { name: /^ssn/ })).toContainText("Lower than the suggested high");
  await expect(app.dialog).toContainText("1 column marked lower than suggested");
  await level("ssn", "High").click();
  await expect(app.dialog).not.toContainText("lower than suggested");
  await level("department", "Low").click();

  await app.tab("First rows").click();
  await expect(app.dialog.getByRole("cell", { name: "00417" })).toBeVisible();
  await app.button("Encrypt and import").click();
  await expect(app.dialog).toContainText("staff: 5 rows imported");
  await app.button("Done").click();

  await app.write(PAYROLL_SQL);
  const leak = (column: string) =>
    app.disclosure.getByRole("listitem").filter({ has: page.locator("code", { hasText: column }) });
  await expect(leak("department").getByRole("img")).toHaveAccessibleName("Sensitivity low");
  await expect(leak("salary").getByRole("img")).toHaveAccessibleName("Sensitivity high");
  await expect(leak("ssn")).toHaveCount(0);
  await expect(app.disclosure).toContainText("Keys that go to the site");
  await expect(app.statusLine).toContainText("simulated enclave");
  await expect(app.result).toContainText("No result yet");

  await app.button("Run").click();
  await app.expectRows(PAYROLL);
});

test("sample data is one click away, and its examples run", async ({ app, page }) => {
  await app.button(/^Load sample data/).click();
  await expect(app.sidebar.getByRole("region", { name: "Tables" })).toContainText(/patients.*visits/);

  const tabs = await page.getByRole("tab").all();
  expect(tabs.length).toBeGreaterThan(0);
  for (const tab of tabs) {
    await tab.click();
    await expect(app.disclosure).toContainText(/Runs at the site|Parameters need values/);
    if (await page.getByRole("group", { name: "Parameters" }).isVisible()) continue;
    await app.button("Run").click();
    await expect(app.cell(1, 1)).not.toBeEmpty();
  }
});

test("without the token the page says how to get in", async ({ page, engine }) => {
  await page.goto(new URL(engine.url).origin);
  await expect(page.getByRole("alert")).toContainText("#token");
});
