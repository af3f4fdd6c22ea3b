import { scan } from "./harness/axe";
import { Builder } from "./harness/Builder";
import { STAFF_CSV } from "./harness/staff";
import { load } from "./harness/stock";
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
