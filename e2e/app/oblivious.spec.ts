import { scan } from "./harness/axe";
import { paddingTour } from "./harness/paddingTour";
import { STAFF_CSV } from "./harness/staff";
import { expect, test } from "./harness/test";

test("private padding spends an oblivious table's budget, and is refused once it is spent", async ({
  app,
  machine,
  page,
}) => {
  await paddingTour(app, machine, (screen) => scan(page, screen));
});

test("the wizard recommends oblivious only if the workload filters, joins or groups a high column", async ({
  app,
  machine,
}) => {
  const recommendation = app.dialog.getByRole("region", { name: "Recommendation" });
  await app.chooseFiles(machine.file("staff.csv", STAFF_CSV));
  await app.dialog.getByRole("combobox", { name: "Protection" }).selectOption("ciphertext");
  await app.field("Workload").selectOption("given");
  await app.field("Sample queries").fill("SELECT count(*) FROM staff WHERE salary > 50000");
  await expect(recommendation).toContainText("the high column salary will be filtered");
  await app.field("Sample queries").fill("SELECT sum(salary) FROM staff");
  await expect(recommendation).toBeHidden();
});
