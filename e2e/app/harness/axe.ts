import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";

/** A theme changes only colours, so one of them needs only the rules about colour. */
const RULES = { dark: { runOnly: ["color-contrast", "link-in-text-block"] }, light: {} };

/** Fails the test at its end if axe finds anything serious on this screen, in either theme. */
export async function scan(page: Page, screen: string): Promise<void> {
  // What is behind a dialog is inert, and has a scan of its own.
  const isCovered = await page.locator(".dialog").isVisible();
  for (const theme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme: theme, reducedMotion: "reduce" });
    await expect(page.locator("html")).toHaveAttribute("data-theme", theme);
    // Left to itself, each scan sends the page axe's megabyte of source, twice.
    const axeSource = (await page.evaluate(() => "axe" in window)) ? "void 0" : undefined;
    // Gathering the details of what passes takes much of a scan's time.
    const axe = new AxeBuilder({ page, axeSource });
    axe.options({ preload: false, resultTypes: ["violations"], ...RULES[theme] });
    if (isCovered) axe.exclude("#root");
    const { violations } = await axe.setLegacyMode().analyze();
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    const found = serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
    expect.soft(found, `${screen} in ${theme}`).toEqual([]);
  }
}
