import { AxeBuilder } from "@axe-core/playwright";
import { expect, test } from "./harness/test";
import { tour } from "./harness/tour";

for (const colorScheme of ["light", "dark"] as const) {
  test(`axe finds nothing serious on any screen, in ${colorScheme}`, async ({ firstRun, machine, page }) => {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await expect(page.locator("html")).toHaveAttribute("data-theme", colorScheme);

    await tour(firstRun, machine, async (screen) => {
      const { violations } = await new AxeBuilder({ page }).options({ preload: false }).setLegacyMode().analyze();
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      expect
        .soft(
          serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
          screen,
        )
        .toEqual([]);
    });
  });
}
