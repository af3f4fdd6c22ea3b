import { readFileSync } from "node:fs";
import { App } from "./harness/App";
import { scan } from "./harness/axe";
import { Seed } from "./harness/Seed";
import { NEWCOMER_CSV, PASSPHRASE, STAFF_CSV } from "./harness/staff";
import { addSimulatedSite, load } from "./harness/stock";
import { TablePage } from "./harness/TablePage";
import { expect, test } from "./harness/test";

test("a colleague reads a shared table and its later rows, until revoked", async ({
  app,
  context,
  seed,
  machine,
  page,
}) => {
  const theirEngine = await machine.startEngine("colleague");
  await new Seed(theirEngine).call("createWorkspace", { passphrase: PASSPHRASE });
  const colleague = new App(await context.newPage());
  await colleague.page.goto(theirEngine.url);
  await colleague.button("Open a share file").click();
  await colleague.button("Copy the identity").click();
  await expect(colleague.page.getByText("Copied the identity.", { exact: true })).toBeVisible();
  const identity = await colleague.clipboard();

  await addSimulatedSite(seed, machine, "lab", identity);
  await load(seed, STAFF_CSV, "staff", "lab");
  // A page in the background is slowed.
  await page.bringToFront();
  await app.refresh();
  const table = new TablePage(app);
  await table.open("staff");
  await app.tab("Sharing").click();
  await app.button("Share with a colleague").click();
  await app.field("Colleague’s name").fill("Rosa");
  await app.field("Colleague’s identity").fill(identity);
  const file = await table.save("Share and save the file", machine.folder);
  await expect(page.getByRole("table", { name: "Colleagues" })).toContainText(identity);
  await app.button("Manage").click();
  await scan(page, "sharing");
  await page.keyboard.press("Escape");

  await colleague.page.bringToFront();
  await colleague.field("Share file").setInputFiles(machine.file("wrong.hadal-share", STAFF_CSV));
  await expect(colleague.dialog.getByRole("alert")).toContainText(/share/i);
  await colleague.drop({ "staff.hadal-share": readFileSync(file, "utf8") });
  await expect(colleague.button("Add table")).toBeDisabled();
  await scan(colleague.page, "accept a share");
  await colleague.field("Allow a simulated enclave at this site").check();
  await colleague.button("Add table").click();
  await expect(colleague.button("staff read-only 5")).toBeVisible();
  await colleague.button("Manage").click();
  await expect(colleague.page.getByRole("menuitem")).toHaveText([
    "Rename",
    "Export table",
    "Save policy",
    "Verify",
    "Drop table",
  ]);
  await colleague.page.keyboard.press("Escape");
  await expect(colleague.button("Add rows")).toBeHidden();

  await load(seed, NEWCOMER_CSV, "staff");
  await colleague.run("SELECT count(*) FROM staff");
  await colleague.expectRows([["6"]]);

  await page.bringToFront();
  await app.button("Revoke Rosa").click();
  await table.confirm("Revoke and rotate keys");
  await expect(table.outcome).toContainText("Rosa");
  await expect(page.getByText("Not shared with anyone")).toBeVisible();
  await colleague.page.bringToFront();
  await colleague.button("Run").click();
  await expect(colleague.result.getByRole("alert")).toContainText("no longer shared");
});
