import { scan } from "./harness/axe";
import { builderTour } from "./harness/builderTour";
import { reportTour } from "./harness/clinicReport";
import { lifeTour } from "./harness/lifeTour";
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

test("axe finds nothing serious in the life of a table", async ({ app, engine, machine, page }) => {
  await lifeTour(app, new Seed(engine), machine, (screen) => scan(page, screen));
});
