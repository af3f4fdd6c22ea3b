import { stop } from "./harness/programs";
import { PAYROLL, PAYROLL_SQL, STAFF_CSV } from "./harness/staff";
import { expect, test } from "./harness/test";

test("a simulated site works, and says what it is wherever it shows", async ({ app, machine, page }) => {
  const worker = await machine.startSimulatedWorker(await app.identity());
  await app.addSimulatedSite("lab", worker.url);
  await expect(app.button("lab simulated")).toBeVisible();
  const checked = page.getByRole("list", { name: "What was checked" });
  await expect(checked).toContainText("It is simulated: its administrator can read everything");
  await expect(checked).toContainText("It can write to its disk");
  await app.importFile(machine.file("staff.csv", STAFF_CSV), "lab");

  await app.run(PAYROLL_SQL);
  await app.expectRows(PAYROLL);
  await expect(app.disclosure).toContainText("Its administrator can read everything");
  await expect(app.statusLine).toContainText(/lab.*simulated/i);

  await stop(worker.child);
  await app.button("Run").click();
  await expect(app.result.getByRole("alert")).toContainText("lab");
});

test("a simulated worker is refused where hardware is expected", async ({ app, machine, page }) => {
  const worker = await machine.startSimulatedWorker(await app.identity());
  await app.button("Add a site").click();
  await app.field("Name").fill("clinic");
  await app.field("Worker URL").fill(worker.url);
  await app.field("Accepted measurements").fill("ab".repeat(32));
  await app.button("Add and verify").click();

  await expect(app.button("clinic refused")).toBeVisible();
  await expect(page.getByRole("main").getByRole("alert")).toContainText(/simulated|SGX/);

  await app.button("Approve a worker version").click();
  await app.dialog.getByRole("textbox", { name: "Measurement" }).fill("cd".repeat(32));
  await app.dialog.getByRole("checkbox", { name: "Stop trusting every other version" }).check();
  await app.button("Approve and verify").click();
  await expect(page.getByRole("main")).toContainText("cd".repeat(32));
  await expect(page.getByRole("main")).not.toContainText("ab".repeat(32));

  await app.chooseFiles(machine.file("staff.csv", STAFF_CSV));
  await app.dialog.getByRole("combobox", { name: "Site" }).selectOption("clinic");
  await app.button("Encrypt and import").click();
  await expect(app.dialog.getByRole("alert")).toContainText("clinic");
  await app.button("Close").click();
  await expect(app.sidebar).toContainText("No tables yet");

  await app.button("Remove").click();
  await app.dialog.getByRole("button", { name: "Remove" }).click();
  await expect(app.sidebar).not.toContainText("clinic");
});

test("a bad URL is explained in the form", async ({ app }) => {
  await app.button("Add a site").click();
  await app.field("Name").fill("lab");
  await app.field("Worker URL").fill("not-a-url");
  await app.button("Add and verify").click();
  await expect(app.dialog.getByRole("alert")).toContainText("not-a-url");
});
