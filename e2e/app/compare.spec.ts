import { scan } from "./harness/axe";
import { Builder } from "./harness/Builder";
import { STAFF_CSV } from "./harness/staff";
import { addSimulatedSite, load } from "./harness/stock";
import { TablePage } from "./harness/TablePage";
import { expect, test } from "./harness/test";

test("three answers recommend a protection, and the table moves to it", async ({ app, seed, page }) => {
  const table = new TablePage(app);
  await load(seed, STAFF_CSV, "staff", "local");
  await app.refresh();
  await app.write("SELECT department, count(*) AS n FROM staff GROUP BY 1");
  await new Builder(app).save("Headcount", "");
  await table.open("staff");
  await page.getByRole("tab", { name: "Compare protections" }).click();

  const advice = page.locator(".compare-advice");
  await expect(advice).toContainText("No protection hides which rows match");
  await expect(page.getByRole("row", { name: /^Headcount/ })).toContainText(/ms.*to this computer.*among the servers/);
  await expect(page.getByRole("row", { name: /^Site/ })).toContainText(/simulated enclave.*protects nothing/);
  await app.field("Does a server have an enclave that you trust?").selectOption("yes");
  await expect(advice).toContainText("Choose oblivious");
  await scan(page, "comparing protections");

  await app.button("Move to oblivious").click();
  await expect(app.dialog).toContainText("The protection is enclave, and will be oblivious");
  await table.confirm("Move 1 table");
  await expect(table.outcome).toContainText("Moved to the protection oblivious");
  await expect(page.getByRole("columnheader", { name: /^oblivious/ })).toContainText("now");
});

test("a move against the answers is warned of, and a table can be brought home", async ({
  app,
  seed,
  machine,
  page,
}) => {
  const table = new TablePage(app);
  await addSimulatedSite(seed, machine, "cloud");
  await load(seed, STAFF_CSV, "staff", "cloud");
  await app.refresh();
  await table.open("staff");
  await app.tab("Compare protections").click();

  await app.button("Move to ciphertext").click();
  await expect(app.dialog).toContainText("goes against your answer that it must be hidden which rows match");
  await app.button("Cancel").click();

  const patterns = app.field("Must patterns be hidden from the servers?");
  await patterns.selectOption("no");
  await app.tab("Learned so far").click();
  await app.tab("Compare protections").click();
  await expect(patterns).toHaveValue("no");
  await app.button("Move to ciphertext").click();
  await expect(app.dialog).toContainText("and will be ciphertext");
  await expect(app.dialog).not.toContainText("goes against");
  await app.button("Cancel").click();

  await patterns.selectOption("yes");
  await app.button("Move to this computer").click();
  await expect(app.dialog).toContainText("The site is cloud, and will be local");
  await expect(app.dialog).not.toContainText("goes against");
  await table.confirm("Move 1 table");
  await expect(table.outcome).toContainText("at site local");
  await expect(page.locator(".compare-advice")).toContainText("No protection hides");
  await expect(app.button("Move to this computer")).toBeHidden();
});
