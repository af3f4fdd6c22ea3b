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

  const commands: string[] = [];
  page.on("request", (request) => commands.push(request.url().split("/").at(-1)!));
  await app.button("lab simulated").click();
  await app.button("Verify now").click();
  await expect(page.getByText("Verified lab.", { exact: true })).toBeVisible();
  await app.button("Remove").click();
  await expect(app.dialog).toContainText("It still holds staff");
  await app.button("Cancel").click();

  await app.chooseFiles(machine.file("again.csv", STAFF_CSV));
  await expect(app.dialog).toContainText("That waits until you compare");
  await expect(app.field("Comparison")).toBeHidden();
  expect(commands.filter((name) => /Site$|previewImport/.test(name))).toEqual(["verifySite"]);
  await app.button("Compare with staff").click();
  await expect(app.field("Comparison")).toContainText("5 repeated");
  await app.button("Close").click();

  await app.button("Search").click();
  await page.keyboard.type("salary");
  await expect(page.getByRole("option")).toHaveText(["salaryin staff"]);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("staff");

  await stop(worker.child);
  await app.tab("Query 1").click();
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

  await expect(app.button("clinic failed")).toBeVisible();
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
