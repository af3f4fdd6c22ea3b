// The screens of a table's later life are scanned by the specs that reach them.
import { scan } from "./harness/axe";
import { builderTour } from "./harness/builderTour";
import { reportTour } from "./harness/clinicReport";
import { Seed } from "./harness/Seed";
import { test } from "./harness/test";
import { tour } from "./harness/tour";

test("axe finds nothing serious in the workbench", async ({ firstRun, machine, page }) => {
  await tour(firstRun, machine, (screen) => scan(page, screen));
});

test("axe finds nothing serious in the builder", async ({ app, page }) => {
  await app.loadSample();
  await builderTour(app, (screen) => scan(page, screen));
});

test("axe finds nothing serious in a report", async ({ app, engine, page }) => {
  await app.loadSample();
  await reportTour(app, new Seed(engine), (screen) => scan(page, screen));
});
