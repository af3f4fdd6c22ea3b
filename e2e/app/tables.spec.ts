import { readFileSync } from "node:fs";
import { scan } from "./harness/axe";
import { Builder } from "./harness/Builder";
import { saveInto } from "./harness/ReportPage";
import { NEWCOMER_CSV, STAFF_CSV } from "./harness/staff";
import { addSite, identityOf, load, segmentFiles } from "./harness/stock";
import { TablePage } from "./harness/TablePage";
import { expect, test } from "./harness/test";
import { Valve } from "./harness/Valve";

test("a table is renamed, tidied, given a new policy and new keys, and exported", async ({
  app,
  seed,
  machine,
  page,
}) => {
  const table = new TablePage(app);
  await load(seed, STAFF_CSV, "staff", "local");
  await load(seed, NEWCOMER_CSV, "staff");
  await app.refresh();
  await app.write("SELECT count(*) AS n FROM staff");
  await new Builder(app).save("Headcount", "");

  await table.open("staff");
  await table.manage("Rename");
  await app.field("New name").fill("people");
  await table.confirm("Rename");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("people");

  await table.manage("Merge small segments");
  await expect(page.getByText(/6 rows · .* in 1 segment/)).toBeVisible();

  await table.manage("Change policy");
  await app.field("Sensitivity of department").getByRole("radio", { name: "Low" }).click();
  await expect(app.dialog.getByRole("region", { name: "What changes" })).toContainText("department");
  await scan(page, "change policy");
  await table.confirm("Change policy");
  await expect(page.getByRole("row", { name: /^department/ })).toContainText("Low");

  const before = segmentFiles(machine.workspace);
  await table.manage("Rotate keys");
  await table.confirm("Rotate keys");
  await expect(table.outcome).toContainText(/keys/);
  expect(segmentFiles(machine.workspace)).not.toEqual(before);

  await page.getByRole("tab", { name: "Learned so far" }).click();
  const stored = page.getByRole("region", { name: "Site local, protection enclave" }).getByLabel("From storing it");
  await expect(stored).toContainText("department");
  await scan(page, "learned so far");
  const review = await saveInto(machine.folder, app.button("Export for a review"));
  expect(readFileSync(review, "utf8")).toMatch(/What sites have learned of people[^]*department \(low\)/);

  await table.manage("Export table");
  await app.field("Format").selectOption("csv");
  await expect(app.field("Raw high values")).toContainText("ssn");
  await expect(app.field("Raw high values")).not.toContainText("department");
  await expect(app.button("Export")).toBeDisabled();
  await app.field("Let these raw high values leave, unencrypted").check();
  expect(readFileSync(await table.save("Export", machine.folder), "utf8")).toContain("6,Noor Haddad,900-31-7742");

  await table.manage("Export keys");
  await expect(app.button("Export keys")).toBeDisabled();
  await app.field("Let these keys leave, unencrypted").check();
  expect(readFileSync(await table.save("Export keys", machine.folder), "utf8")).toMatch(/[0-9a-f]{32}/);

  await app.tab("Headcount").click();
  await expect(app.editor).toContainText("people");
  await app.button("Run").click();
  await app.expectRows([["6"]]);
});

test("a move leaves the app usable, and once cancelled can be resumed", async ({ app, seed, machine, page }) => {
  const table = new TablePage(app);
  const valve = new Valve((await machine.startSimulatedWorker(await identityOf(seed))).url);
  try {
    await addSite(seed, "lab", await valve.listen());
    const lines = Array.from({ length: 5_000 }, (_, n) => `note ${n}`.padEnd(100, "."));
    await load(seed, ["text", ...lines].join("\n"), "notes", "lab");
    await app.refresh();
    await table.open("notes");
    await table.manage("Change site or protection");
    await app.field("Site").selectOption("local");
    await expect(app.dialog.getByRole("region", { name: "What servers have already seen" })).toBeVisible();
    await scan(page, "move");

    // Enough to begin, and far less than the table.
    valve.holdAfter(100_000);
    await table.confirm("Move to local");
    await expect.poll(async () => (await seed.call("tables", {}))[0]?.unfinished).not.toBeNull();
    await app.run("SELECT 'meanwhile'");
    await app.statusLine.getByRole("button", { name: /Encrypting notes again/ }).click();
    await app.button("Cancel").click();
    await expect(app.field("Unfinished change")).toContainText("The move to local is unfinished");

    valve.release();
    await app.button("Resume").click();
    await expect(page.getByText(/5,000 rows .* protection enclave at local/)).toBeVisible();
    await expect(app.field("Unfinished change")).toBeHidden();
  } finally {
    valve.close();
  }
});
