import { AxeBuilder } from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import { builderTour } from "./harness/builderTour";
import { expect, test } from "./harness/test";
import { tour } from "./harness/tour";

async function scan(page: Page, screen: string): Promise<void> {
  const { violations } = await new AxeBuilder({ page }).options({ preload: false }).setLegacyMode().analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect
    .soft(
      serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
      screen,
    )
    .toEqual([]);
}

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
