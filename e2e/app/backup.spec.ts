import { rmSync } from "node:fs";
import path from "node:path";
import { App } from "./harness/App";
import { scan } from "./harness/axe";
import { NEWCOMER_CSV, PASSPHRASE, STAFF_CSV } from "./harness/staff";
import { addSimulatedSite, load, segmentFiles } from "./harness/stock";
import { TablePage } from "./harness/TablePage";
import { expect, test } from "./harness/test";

test("a backup mends a lost segment, and on a new computer brings everything back", async ({
  engine,
  seed,
  machine,
  page,
}) => {
  const app = new App(page);
  const table = new TablePage(app);
  const recoveryKey = await seed.call("createWorkspace", { passphrase: PASSPHRASE });
  await addSimulatedSite(seed, machine, "lab");
  await load(seed, STAFF_CSV, "here", "local");
  await load(seed, STAFF_CSV, "there", "lab");
  await page.goto(engine.url);

  await app.button("Settings").click();
  await app.button("Back up").click();
  await expect(app.dialog).toContainText("the tables at lab, but not their rows");
  await app.dialog.getByRole("checkbox", { name: /^lab/ }).check();
  const backup = await table.save("Save backup", machine.folder);

  const [lost = ""] = segmentFiles(machine.workspace);
  rmSync(lost);
  await app.button("Verify all tables").click();
  await expect(app.field("Damage")).toContainText(path.parse(lost).name);
  await scan(page, "settings");
  await app.button("Mend from a backup").click();
  await app.field("Backup file").setInputFiles(backup);
  await table.confirm("Mend");
  await expect(table.outcome).toContainText("Mended the tables from the backup");
  await app.button("Verify all tables").click();
  await expect(table.outcome).toContainText("Read 2 segments of 2 tables, and found no damage.");

  await load(seed, NEWCOMER_CSV, "there");
  await page.goto((await machine.startEngine("new computer")).url);
  await app.button("Restore from a backup").click();
  await app.field("Backup file").setInputFiles(backup);
  await app.field("Passphrase").fill("not the passphrase");
  await app.button("Restore").click();
  await expect(page.getByRole("main").getByRole("alert")).toContainText(/passphrase/i);
  await app.field("Use the recovery key instead").check();
  await expect(page.getByRole("main").getByRole("alert")).toBeHidden();
  await app.field("Recovery key").fill(recoveryKey);
  await app.field("New passphrase").fill("a new passphrase");
  await app.field("Repeat it").fill("a new passphrase");
  await app.button("Restore").click();
  await app.button("Continue").click();

  await app.sidebar.getByRole("button", { name: /^lab/ }).click();
  await app.button("Catch up").click();
  await expect(page.getByRole("main").getByRole("status")).toContainText(/withh[eo]ld/);
  await app.run("SELECT (SELECT count(*) FROM here), (SELECT count(*) FROM there)");
  await app.expectRows([["5", "6"]]);
});
