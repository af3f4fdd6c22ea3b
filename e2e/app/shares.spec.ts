import { scan } from "./harness/axe";
import { stop } from "./harness/programs";
import { expect, test } from "./harness/test";

const PEOPLE = "id,ward,age\n1,north,71\n2,south,34\n3,north,65\n";
const SQL = "SELECT a.ward, count(*) AS n FROM people a JOIN people b ON a.ward = b.ward WHERE a.age >= 65 GROUP BY 1";

test("three workers are added, hold a table in shares, and join it at the cost that was shown", async ({
  app,
  machine,
  page,
}) => {
  const identity = await app.identity();
  const workers = [];
  for (let party = 0; party < 3; party++) workers.push(await machine.startOrdinaryWorker(identity));
  await app.button("Add a site").click();
  await app.field("Name").fill("trio");
  await app.dialog.getByRole("radio", { name: "Three for shares" }).click();
  await app.field("Worker URLs").fill(workers.map(({ url }) => url).join("\n"));
  await expect(app.dialog).toContainText("Three workers hold tables under the protection shares");
  await app.button("Add and verify").click();
  await expect(page.getByRole("main")).toContainText("two share a host");
  await expect(app.field("What was checked")).toContainText("each worker: storage");
  await scan(page, "site of three");

  await app.chooseFiles(machine.file("people.csv", PEOPLE));
  await app.button("Facts of age").click();
  await app.field("Constants that queries compare it with").fill("18, 65");
  await page.keyboard.press("Escape");
  await app.dialog.getByRole("combobox", { name: "Site" }).selectOption("trio");
  await expect(app.dialog.getByRole("combobox", { name: "Protection" })).toHaveValue("shares");
  await expect(app.dialog).toContainText("two share a host");
  await app.button("Encrypt and import").click();
  await app.button("Done").click();

  await app.run(SQL);
  await app.expectRows([["north", "4"]]);
  await expect(app.disclosure).toContainText(/send each other .*B in [\d,]+ rounds/);
  await expect(app.disclosure).toContainText("No key goes to the site");
  await expect(app.statusLine).toContainText("can read everything");
  await scan(page, "a query over shares");

  await stop(workers[1]!.child);
  await app.button("Run").click();
  await expect(app.result.getByRole("alert")).toContainText("worker 2");
});
