import { expect } from "@playwright/test";
import type { App } from "./App";
import type { Machine } from "./Machine";
import { ORDERS_CSV, RARE_ROWS, RARE_SQL } from "./orders";
import { TablePage } from "./TablePage";

/** Imports a table under `oblivious`, spends its whole budget on private padding, and calls `visit` at each screen. */
export async function paddingTour(app: App, machine: Machine, visit: (screen: string) => Promise<void>): Promise<void> {
  const { page } = app;
  const table = new TablePage(app);
  const recommendation = app.dialog.getByRole("region", { name: "Recommendation" });
  const sizes = app.disclosure.getByRole("table", { name: "Sizes" });
  const padding = app.disclosure.getByRole("region", { name: "Padding" });
  const meter = page.getByRole("meter", { name: "Budget of orders" });
  const kind = (name: string) => padding.getByRole("radio", { name });

  async function run(command: string): Promise<void> {
    await Promise.all([page.waitForResponse(`**/api/${command}`), app.button("Run").click()]);
    await expect(app.summary).toContainText(`${RARE_ROWS.length} rows in`);
  }

  await app.chooseFiles(machine.file("orders.csv", ORDERS_CSV));
  for (const column of ["id", "region", "weight", "amount"])
    await app.field(`Sensitivity of ${column}`).getByRole("radio", { name: "High" }).click();
  // Statistics need a fact to go on.
  await app.button("Facts of region").click();
  await app.button("one of 5 values").click();
  await page.keyboard.press("Escape");
  await expect(recommendation).toContainText("id and region will probably be joined or grouped");
  await visit("recommendation");
  await app.button("Use oblivious").click();
  await expect(recommendation).toBeHidden();
  await visit("import-oblivious");
  await app.button("Encrypt and import").click();
  await expect(app.dialog).toContainText("20,000 rows imported, under oblivious");
  await app.button("Done").click();

  await app.write(RARE_SQL);
  await expect(sizes.getByRole("row").first()).toHaveText(/orders.*20,000 rows/);
  await expect(sizes.getByRole("row").last()).toHaveText(/answer.*20,000 rows/);
  await expect(app.disclosure).toContainText(/computes for about [\d.]+ m?s/);
  await expect(kind("Full padding")).toBeChecked();
  await run("startQuery");

  await kind("Private padding").click();
  await expect(padding.getByRole("alert")).toContainText("no privacy budget");
  await app.button("Set a budget for orders").click();
  await app.field("Total ε").fill("1");
  await visit("set-budget");
  await table.confirm("Set budget");
  await expect(meter).toHaveAttribute("aria-valuenow", "1");
  await expect(kind("Private padding")).toContainText(/about [\d.]+ m?s/);
  await expect(app.disclosure).toContainText("spends ε 0.5");
  await expect(sizes.getByRole("row", { name: /filtered/ })).toContainText("noisy");

  await run("startPaddedQuery");
  await expect(meter).toHaveAttribute("aria-valuenow", "0.5");
  await visit("padding");
  expect(await app.rows()).toEqual(RARE_ROWS);

  await run("startPaddedQuery");
  await expect(meter).toHaveAttribute("aria-valuenow", "0");
  await expect(padding.getByRole("alert")).toContainText("is spent");
  await app.button("Run").click();
  await expect(page.getByText("Nothing ran.").first()).toBeVisible();
  await visit("refused");
  await app.button("Use full padding").click();
  await run("startQuery");

  await table.open("orders");
  await app.tab("Privacy budget").click();
  await expect(meter).toHaveAttribute("aria-valuetext", "ε 0 of 1 left");
  await expect(app.button("Measure statistics")).toBeDisabled();
  await visit("budget");
  await app.button("Reset").click();
  await table.confirm("Reset budget");
  await app.button("Measure statistics").click();
  await table.confirm("Spend and measure");
  await expect(app.button("Measure again")).toBeVisible();
  await expect(meter).toHaveAttribute("aria-valuenow", "0.5");
}
