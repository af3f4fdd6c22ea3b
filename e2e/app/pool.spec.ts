import { stop } from "./harness/programs";
import { NEWCOMER_CSV, STAFF_CSV } from "./harness/staff";
import { identityOf, load } from "./harness/stock";
import { expect, test } from "./harness/test";

const TOTAL = [["493001.85"]];

test("a pool of three divides a query, does without a worker, and takes another", async ({
  app,
  seed,
  machine,
  page,
}) => {
  const identity = await identityOf(seed);
  const workers = [];
  while (workers.length < 3) workers.push(await machine.startPoolWorker(identity));
  await app.button("Add a site").click();
  await app.field("Name").fill("farm");
  await app.dialog.getByRole("radio", { name: "A pool" }).click();
  await app.field("Worker URLs").fill(workers.map(({ url }) => url).join("\n"));
  await app.dialog.getByText("Attestation policy").click();
  await app.field("Allow a simulated enclave").check();
  await app.button("Add and verify").click();
  const members = page.getByRole("table", { name: "Workers" }).locator("tbody tr");
  await expect(members).toContainText(["Answered", "Answered", "Answered"]);
  await expect(app.field("Re-encrypt at")).toBeHidden();

  await app.importFile(machine.file("staff.csv", STAFF_CSV), "farm");
  await load(seed, NEWCOMER_CSV, "staff");
  await app.run("SELECT sum(salary) FROM staff");
  await app.expectRows(TOTAL);
  await app.button("3 workers").focus();
  await expect(page.getByRole("tooltip")).toContainText("Sent to the others");

  const lost = new URL(workers[1]!.url).host;
  await stop(workers[1]!.child, "SIGKILL");
  await app.button("Run").click();
  await expect(app.result).toContainText(`The worker at ${lost} did not answer`);
  await app.expectRows(TOTAL);

  await app.button("farm simulated").click();
  await expect(members).toContainText(["Answered", "Did not answer", "Answered"]);
  await expect(app.field("What was checked")).toBeHidden();
  await app.button("Remove worker 2").click();
  await app.dialog.getByRole("button", { name: "Remove" }).click();
  await expect(members).toHaveCount(2);
  await app.button("Add workers").click();
  await app.field("Worker URLs").fill(workers[0]!.url);
  await app.button("Verify and add").click();
  await expect(app.dialog.getByRole("alert")).toContainText("is already worker 1");
  await app.field("Worker URLs").fill((await machine.startPoolWorker(identity)).url);
  await app.button("Verify and add").click();
  await expect(members).toContainText(["Answered", "Answered", "Answered"]);
});
