import { STAFF_CSV } from "./harness/staff";
import { expect, test } from "./harness/test";

test.beforeEach(({ app, machine }) => app.importFile(machine.file("staff.csv", STAFF_CSV)));

test("a fault is underlined where it is, until it is mended", async ({ app, page }) => {
  await app.write("SELECT id\nFROM staff\nWHERE 0 < salar");
  await expect(app.disclosure.getByRole("alert")).toContainText("salar");

  const underline = page.locator(".squiggly-error");
  await expect(underline).toHaveCount(1);
  const mark = (await underline.boundingBox())!;
  const line = (await app.editor.locator(".view-line > span", { hasText: "salar" }).boundingBox())!;
  const character = line.width / "WHERE 0 < salar".length;
  expect(Math.round((mark.x - line.x) / character)).toBe("WHERE 0 < ".length);
  expect(Math.round(mark.width / character)).toBe("salar".length);
  expect(Math.abs(mark.y - line.y)).toBeLessThan(line.height / 2);

  await page.keyboard.type("y");
  await expect(app.disclosure).toContainText("Runs at the site");
  await expect(underline).toHaveCount(0);
});

test("columns complete from the schema, through an alias, and the keyboard can leave", async ({ app, page }) => {
  await app.write("SELECT id FROM staff s ORDER BY s");
  await page.keyboard.type(".dep");
  await expect(page.locator(".suggest-widget .focused")).toContainText("department");
  await page.keyboard.press("Tab");
  await expect(app.editor).toContainText("s.department");

  await page.keyboard.press(process.platform === "darwin" ? "Control+Shift+M" : "Control+M");
  await page.keyboard.press("Shift+Tab");
  await expect(app.button("Run")).toBeFocused();
});

test("a selection is disclosed and run by itself", async ({ app, page }) => {
  await app.write("SELECT ssn FROM staff;\nSELECT max(salary) FROM staff");
  await page.keyboard.press("Shift+Home");
  await expect(app.disclosure).toContainText("Selection");
  await expect(app.disclosure).toContainText("staff.salary");
  await expect(app.disclosure).not.toContainText("staff.ssn");
  await app.button("Run selection").click();
  await app.expectRows([["102300.00"]]);
});

test("a run waits for the disclosure of exactly its text", async ({ app, page }) => {
  await app.write("SELECT count(id) FROM staff");
  await expect(app.disclosure).toContainText("Runs at the site");

  const onScreenAtStart: string[] = [];
  await page.route("**/api/startQuery", async (route) => {
    onScreenAtStart.push(await app.disclosure.innerText());
    await route.continue();
  });
  await page.keyboard.insertText(" WHERE salary > 80000");
  await page.keyboard.press("ControlOrMeta+Enter");
  await app.expectRows([["3"]]);
  expect(onScreenAtStart).toEqual([expect.stringContaining("staff.salary")]);
});

test("parameters get inputs, are bound rather than spliced, and can be empty text", async ({ app }) => {
  await app.write("SELECT count(*) FROM staff WHERE department = $team AND salary > :floor");
  await expect(app.disclosure).toContainText("Parameters need values");
  await app.field("team").fill("Oncology");
  await app.field("floor").fill("70000");
  await app.field("floor").press("Enter");
  await app.expectRows([["1"]]);

  await app.field("team").fill("x' OR '1' = '1");
  await app.button("Run").click();
  await app.expectRows([["0"]]);

  await app.write("SELECT count(*) FROM staff WHERE department <> $team");
  await app.button("Use empty text for team").click();
  await app.button("Run").click();
  await app.expectRows([["5"]]);
});

test("a failure at run time takes the place of the result", async ({ app }) => {
  await app.write("SELECT 1 / (id - 3) FROM staff");
  await app.button("Run").click();
  await expect(app.result.getByRole("alert")).toContainText(/zero/i);
  await expect(app.button("Export")).toBeDisabled();
});

test("tabs that do not fit are listed in a menu", async ({ app, page }) => {
  const all = app.button(/^All \d+ tabs$/);
  await app.button("New query").click();
  await expect(all).toBeHidden();
  for (let tabs = 1; tabs < 10; tabs++) await app.button("New query").click();
  await all.click();
  await page.getByRole("menuitemcheckbox", { name: "Query 1", exact: true }).click();
  await expect(page.getByRole("tab", { selected: true })).toHaveText("Query 1");
  await expect(app.tab("Query 1")).toBeInViewport();
  await page.setViewportSize({ width: 2000, height: 860 });
  await expect(all).toBeHidden();
});
