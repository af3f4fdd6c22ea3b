import { expect } from "@playwright/test";
import type { App } from "./App";
import type { Machine } from "./Machine";
import { PASSPHRASE, STAFF_CSV, STAFF_NEXT_CSV } from "./staff";

/** Walks through every screen from the first run, and calls `visit` at each. */
export async function tour(app: App, machine: Machine, visit: (screen: string) => Promise<void>): Promise<void> {
  const { page } = app;
  await app.field("Passphrase").fill(PASSPHRASE);
  await app.field("Repeat it").fill(PASSPHRASE);
  await visit("create");
  await app.button("Create workspace").click();
  await app.field("I have saved the recovery key").check();
  await visit("recovery-key");
  await app.button("Continue").click();

  await expect(app.button(/^Load sample data/)).toBeVisible();
  await visit("welcome");
  await app.button(/^Load sample data/).click();
  await app.button("Columns of patients").click();
  await app.button("Run").click();
  await expect(app.summary).toContainText(/rows? in/);
  await expect(app.cell(1, 1)).not.toBeEmpty();
  await visit("workbench");

  await app.button(/^patients/).click();
  await expect(page.getByRole("table", { name: "Policy" })).toBeVisible();
  await visit("policy");
  await app.tab("Server’s view").click();
  await expect(page.getByRole("table", { name: "Server's view" })).toBeVisible();
  await visit("server-view");

  await app.button("Import files").click();
  await visit("choose-files");
  await app.field("Files to import").setInputFiles(machine.file("staff.csv", STAFF_CSV));
  await app.field("Sensitivity of email").getByRole("radio", { name: "Low" }).click();
  await visit("import");
  await app.button("Encrypt and import").click();
  await expect(app.button("Done")).toBeVisible();
  await visit("imported");
  await app.button("Done").click();

  await app.chooseFiles(machine.file("february.csv", STAFF_NEXT_CSV));
  await app.dialog.getByRole("radio", { name: "Merge by key" }).click();
  await app.button("Reading options").click();
  await expect(app.button("Encrypt and import")).toBeEnabled();
  await visit("merge");
  await app.button("Close").click();

  await app.write("DELETE FROM patients WHERE patient_id = 7");
  await app.button("Run").click();
  await app.field("Erase these too").check();
  await visit("erase");
  await app.button("Cancel").click();

  await app.write("SELECT full_name, wage\nFROM staff\nWHERE department = $department");
  await app.field("department").fill("Oncology");
  await expect(app.disclosure.getByRole("alert")).toBeVisible();
  await expect(app.disclosure).toHaveAttribute("aria-busy", "false");
  await visit("fault");

  const worker = await machine.startSimulatedWorker(await app.identity());
  await app.button("Add a site").click();
  await app.dialog.getByText("Attestation policy").click();
  await visit("add-site");
  await app.button("Cancel").click();
  await app.addSimulatedSite("lab", worker.url);
  await visit("site");

  await app.button("History").click();
  await expect(page.getByRole("list", { name: "Past queries" })).toBeVisible();
  await visit("history");
  await app.button("Search").click();
  await visit("search");
  await page.keyboard.press("Escape");

  await app.button("Lock workspace").click();
  await expect(app.button("Unlock")).toBeVisible();
  await visit("unlock");
}
