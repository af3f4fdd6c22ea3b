import type { Locator } from "@playwright/test";
import { scan } from "./harness/axe";
import { HEAVY_SQL, HEAVY_TOTAL, ORDERS_CSV, WORKLOAD } from "./harness/orders";
import { PAYROLL, PAYROLL_SQL, STAFF_CSV } from "./harness/staff";
import { addSimulatedSite, identityOf, load } from "./harness/stock";
import { TablePage } from "./harness/TablePage";
import { expect, test } from "./harness/test";

/** The rows of one column in the design that `view` shows. */
function schemesOf(view: Locator, column: string): Locator {
  const header = view.page().locator("th", { hasText: new RegExp(`^${column}$`) });
  return view.getByRole("table", { name: "Design" }).locator("tbody", { has: header });
}

test("a table goes to an ordinary server, is measured, and is given the scheme that a query lacks", async ({
  app,
  seed,
  machine,
  page,
}) => {
  test.slow();
  const [table, main] = [new TablePage(app), page.getByRole("main")];

  await test.step("add a site with no enclave", async () => {
    const worker = await machine.startOrdinaryWorker(await identityOf(seed));
    await app.button("Add a site").click();
    await app.field("Name").fill("cloud");
    await app.field("Worker URL").fill(worker.url);
    await expect(app.dialog).toContainText("this is an ordinary server");
    await app.button("Add and verify").click();
    await expect(app.button("Verify now")).toBeEnabled();
    await expect(app.button("cloud ordinary")).toBeVisible();
    await scan(page, "ordinary site");
  });

  await test.step("read the design, and import", async () => {
    await app.chooseFiles(machine.file("orders.csv", ORDERS_CSV));
    for (const [column, name] of Object.entries({ region: "Low", weight: "Low", amount: "High" }))
      await app.field(`Sensitivity of ${column}`).getByRole("radio", { name }).click();
    await app.button("Facts of amount").click();
    await app.button("required").click();
    await expect(page.getByRole("checkbox", { name: /^Required/ })).toBeChecked();
    await scan(page, "facts");
    await page.keyboard.press("Escape");

    await app.dialog.getByRole("combobox", { name: "Site" }).selectOption("cloud");
    await expect(app.dialog).toContainText("cannot take enclave");
    await expect(app.button("Encrypt and import")).toBeDisabled();
    await app.dialog.getByRole("combobox", { name: "Protection" }).selectOption("ciphertext");
    await expect(app.dialog).toContainText("It never gets a key");

    await app.field("Workload").selectOption("given");
    await app.field("Sample queries").fill(WORKLOAD);
    // It waits for the design of this workload.
    await expect(app.button("Encrypt and import")).toBeEnabled();
    await expect(schemesOf(app.dialog, "region")).toContainText("For matching");
    await expect(schemesOf(app.dialog, "amount")).toContainText("For summing");
    await expect(schemesOf(app.dialog, "amount")).not.toContainText(/For matching|For ordering/);
    await expect(schemesOf(app.dialog, "weight")).not.toContainText("For ordering");
    await expect(app.dialog).toContainText(/Stores about .* a row/);
    await scan(page, "design in the wizard");

    await app.button("Encrypt and import").click();
    await expect(app.dialog).toContainText("20,000 rows imported, under ciphertext at cloud");
    await app.button("Done").click();
  });

  await test.step("read the meter", async () => {
    await table.open("orders");
    await expect(page.getByRole("row", { name: /^amount/ })).toContainText("required");
    await app.tab("Design").click();
    await expect(schemesOf(main, "region")).toContainText("For matching");
    await scan(page, "design");

    await app.tab("Leakage meter").click();
    await expect(app.button("Measure amount")).toBeHidden();
    await app.button("Measure region").click();
    const row = page.getByRole("row").filter({ has: app.button("Make safer: region") });
    await expect(row).toContainText(/would recover (100|9\d)/);
    await expect(row.getByRole("meter").first()).toHaveAttribute("aria-valuenow", /^(100|9\d)$/);
    await expect(row).toContainText("5 distinct values in 20,000 rows");
    await scan(page, "leakage meter");

    await app.tab("Server’s view").click();
    const stored = page.getByRole("table", { name: "Server's view" }).getByRole("row", { name: /region/ });
    await expect(stored.getByRole("cell").nth(0)).toContainText("North");
    await expect(stored.getByRole("cell").nth(2)).not.toContainText("North");

    await app.button("Manage").click();
    await expect(page.getByRole("menuitem", { name: "Export table" })).toBeVisible();
    await expect(page.getByRole("menuitem", { name: "Export keys" })).toBeHidden();
    await page.keyboard.press("Escape");
  });

  await test.step("follow the advice", async () => {
    const advice = app.disclosure.getByRole("region", { name: "Advice" });
    const filterAtSite = app.disclosure
      .locator(".disclosure-part", { has: page.getByRole("heading", { name: "cloud" }) })
      .getByText("Filter on orders.weight");

    await app.run(HEAVY_SQL);
    expect(await app.rows()).toEqual([String(HEAVY_TOTAL)]);
    await expect(app.disclosure).toContainText("No key goes to the site");
    await expect(app.disclosure).toContainText(/Fetches about [\d.]+ [kM]B/);
    await expect(filterAtSite).toBeHidden();
    await expect(advice).toContainText(/For ordering: weight.*Reveals:/s);
    await scan(page, "advice");

    await advice.getByRole("button", { name: "Add and encrypt again" }).click();
    await expect(filterAtSite).toBeVisible();
    await expect(advice).toBeHidden();
    await app.run(HEAVY_SQL);
    expect(await app.rows()).toEqual([String(HEAVY_TOTAL)]);
  });

  await test.step("take the safer choice", async () => {
    await table.open("orders");
    await app.tab("Leakage meter").click();
    await app.button("Measure region").click();
    await app.button("Make safer: region").click();
    await expect(schemesOf(app.dialog, "region")).not.toContainText("For matching");
    await expect(app.dialog.getByRole("table", { name: "Design" }).locator("tbody th").first()).toHaveText("region");
    await scan(page, "safer choice");
    await table.confirm("Make safer");
    await expect(page.getByRole("rowheader", { name: /region/ })).toBeHidden();
    await expect(app.button("Measure weight")).toBeVisible();
  });
});

test("a table changed to ciphertext no longer warns of its site's simulated enclave", async ({
  app,
  seed,
  machine,
  page,
}) => {
  const table = new TablePage(app);
  await addSimulatedSite(seed, machine, "lab");
  await load(seed, STAFF_CSV, "staff", "lab");
  await app.refresh();
  await table.open("staff");
  await expect(app.statusLine).toContainText("can read everything");

  await table.manage("Change site or protection");
  await app.field("Protection").selectOption("ciphertext");
  await expect(schemesOf(app.dialog, "salary")).toBeVisible();
  await scan(page, "change of protection");
  await table.confirm("Change table");
  await expect(page.getByText(/protection ciphertext at lab/)).toBeVisible();
  await expect(app.statusLine).not.toContainText("can read everything");

  await app.run(PAYROLL_SQL);
  await app.expectRows(PAYROLL);
  await expect(app.disclosure).not.toContainText(/administrator can read/);
  await expect(app.statusLine).not.toContainText("can read everything");
});
