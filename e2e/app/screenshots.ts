// Run by `npm run screenshots`. Every screen goes to test-results/screens, and those that the docs show to docs/images.
import path from "node:path";
import { repository } from "./harness/programs";
import { test } from "./harness/test";
import { tour } from "./harness/tour";

const IN_DOCS = ["workbench", "welcome", "import", "server-view", "site"];

test.use({ deviceScaleFactor: 1.5 });

test("take the screenshots", async ({ firstRun, machine, page }) => {
  const shoot = (...file: string[]) =>
    page.screenshot({ path: path.join(repository, ...file), animations: "disabled" });

  await tour(firstRun, machine, async (screen) => {
    await page.mouse.move(0, 0);
    for (const colorScheme of ["dark", "light"] as const) {
      await page.emulateMedia({ colorScheme });
      await page.locator(`html[data-theme=${colorScheme}]`).waitFor();
      // Monaco colours its text again, when idle, after a change of theme.
      if (await firstRun.editor.isVisible())
        await firstRun.editor.locator("span span:not(.mtk1)", { hasText: "SELECT" }).first().waitFor();
      await shoot("test-results", "screens", `${screen}-${colorScheme}.png`);
    }
    if (IN_DOCS.includes(screen)) await shoot("docs", "images", `${screen}.png`);
  });
});
