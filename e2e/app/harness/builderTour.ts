import { expect } from "@playwright/test";
import type { App } from "./App";
import { Builder } from "./Builder";

/** Walks through the builder and what leads from it, on the sample data, and calls `visit` at each screen. */
export async function builderTour(app: App, visit: (screen: string) => Promise<void>): Promise<void> {
  const { page } = app;
  const builder = new Builder(app);
  await builder.start("visits");
  await builder.join("patients");
  await builder.custom("share", "cost / patients.income");
  const region = await builder.filter("patients.region", "is", "North");
  await builder.step(4).getByRole("button", { name: "Add a condition" }).click();
  await builder.choose("A group of conditions");
  await builder.condition(builder.step(4), "visit_date", "is in");
  await builder.step(4).getByRole("button", { name: "Add a condition" }).first().click();
  await builder.parameter(await builder.condition(builder.step(4), "cost", "is greater than"), "floor");
  await app.field("floor").fill("100");
  await region.getByRole("button", { name: /^Values:/ }).click();
  await expect(app.dialog.getByRole("option")).toHaveCount(5);
  await visit("values");
  await page.keyboard.press("Escape");

  const summary = await builder.summarize([["Count"], ["Sum", "patients.income"]], ["visit_date"]);
  await builder.sort("Count", "descending");
  await builder.limit(12);
  await builder.run();
  await summary.getByRole("button", { name: "Preview" }).click();
  await expect(summary.getByRole("table")).toBeVisible();
  await app.cell(1, 1).click({ button: "right" });
  await expect(page.getByRole("menuitem", { name: "See these rows" })).toBeVisible();
  await visit("drill");
  await page.keyboard.press("Escape");

  await builder.save("Visits in the north", "Clinic");
  await builder.remove(builder.step(2));
  await expect(builder.step(2).getByRole("img", { name: "Problem" })).toBeVisible();
  await builder.step(2).getByRole("textbox", { name: "Name of the column" }).focus();
  await visit("broken");
  await app.button("Save").click();
  await builder.menu(app.button("More for this query"), "Earlier versions");
  await expect(app.dialog).toContainText("SELECT");
  await visit("versions");
  await app.button("Cancel").click();

  await app.button(/^visits \d/).click();
  await app.tab("Profile").click();
  for (const column of ["department", "cost"]) await app.button(`Profile ${column}`).click();
  await expect(page.getByRole("img", { name: /^Distribution/ })).toHaveCount(2);
  await visit("profile");
}
