import { expect } from "@playwright/test";
import type { App } from "./App";
import type { Machine } from "./Machine";
import { Seed } from "./Seed";
import { PASSPHRASE, STAFF_CSV } from "./staff";
import { addSimulatedSite, identityOf } from "./stock";
import { TablePage } from "./TablePage";

/** Walks a table from this computer to a site and on to a colleague, and calls `visit` at each screen. */
export async function lifeTour(
  app: App,
  seed: Seed,
  machine: Machine,
  visit: (screen: string) => Promise<void>,
): Promise<void> {
  const { page } = app;
  const table = new TablePage(app);
  const theirEngine = await machine.startEngine("colleague");
  await new Seed(theirEngine).call("createWorkspace", { passphrase: PASSPHRASE });
  const theirs = await identityOf(new Seed(theirEngine));
  await addSimulatedSite(seed, machine, "lab", theirs);
  await page.reload();
  await app.importFile(machine.file("staff.csv", STAFF_CSV));
  const changes = app.dialog.getByRole("region", { name: "What changes" });

  await table.open("staff");
  await table.manage("Change policy");
  await app.field("Sensitivity of salary").getByRole("radio", { name: "None" }).click();
  await expect(changes).toBeVisible();
  await visit("change-policy");
  await table.confirm("Cancel");

  await table.manage("Change site or protection");
  await app.field("Site").selectOption("lab");
  await expect(changes).toBeVisible();
  await visit("move");
  await table.confirm("Move to lab");
  await app.button("Dismiss this outcome").click();

  await app.tab("Sharing").click();
  await app.button("Share with a colleague").click();
  await app.field("Colleague’s name").fill("Rosa Marín");
  await app.field("Colleague’s identity").fill(theirs);
  const file = await table.save("Share and save the file", machine.folder);
  await app.button("Dismiss").click();
  await app.button("Manage").click();
  await visit("sharing");
  await page.keyboard.press("Escape");

  await app.button("Settings").click();
  await app.button("Verify all tables").click();
  await expect(table.outcome).toBeVisible();
  await visit("settings");
  await app.button("Log").click();
  await expect(app.field("Entries")).toBeVisible();
  await visit("log");

  await page.goto(theirEngine.url);
  await app.button("Open a share file").click();
  await app.field("Share file").setInputFiles(file);
  await expect(app.button("Add table")).toBeVisible();
  await visit("accept-share");
}
