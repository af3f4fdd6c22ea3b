import { scan } from "./harness/axe";
import { builderTour } from "./harness/builderTour";
import { expect, test } from "./harness/test";
import { tour } from "./harness/tour";

for (const colorScheme of ["light", "dark"] as const) {
  test.describe(`in ${colorScheme}`, () => {
    test.use({ colorScheme, contextOptions: { reducedMotion: "reduce" } });

    test("axe finds nothing serious on any screen", async ({ firstRun, machine, page }) => {
      await expect(page.locator("html")).toHaveAttribute("data-theme", colorScheme);
      await tour(firstRun, machine, (screen) => scan(page, screen));
    });

    test("axe finds nothing serious in the builder", async ({ app, page }) => {
      await app.loadSample();
      await builderTour(app, (screen) => scan(page, screen));
    });
  });
}
