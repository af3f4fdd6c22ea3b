import type { App } from "./harness/App";
import { Builder } from "./harness/Builder";
import { STAFF_CSV } from "./harness/staff";
import { expect, test } from "./harness/test";

/** In Tokyo, the last two fall on the next day. */
const MOMENTS = `SELECT arrow_cast(t, 'Timestamp(Microsecond, Some("UTC"))') AS moment
  FROM (VALUES ('2024-01-15T12:00:00Z'), ('2024-01-31T20:00:00Z'), ('2024-02-29T20:00:00Z')) AS v (t)`;

/** The result in front must be that of the handwritten query, which is run in a tab that is then closed. */
async function expectAnswer(app: App, sql: string): Promise<void> {
  const built = await app.rows();
  const tab = await app.page.getByRole("tab", { selected: true }).innerText();
  await app.run(sql);
  expect(built.length).toBeGreaterThan(0);
  expect(built).toEqual(await app.rows());
  await app.page.getByRole("tab", { selected: true }).press("Delete");
  await app.tab(tab.trim()).click();
}

test("every kind of step is built by clicks, and agrees with handwritten SQL", async ({ app }) => {
  await app.loadSample();
  const builder = new Builder(app);
  await builder.start("visits");
  const join = await builder.join("patients", "Inner join");
  await expect(join.getByRole("button", { name: "Column of the source: patient_id" })).toBeVisible();
  await builder.custom("double", "cost * 2");

  await builder.filter("visit_date", "is between", "2024-03-01", "2025-06-30");
  await builder.step(4).getByRole("button", { name: "Add a condition" }).click();
  await builder.choose("A group of conditions");
  const either = builder.step(4).getByRole("group", { name: "Group of conditions" });
  await builder.condition(either, "patients.region", "is", "North", "West");
  await either.getByRole("button", { name: "Add a condition" }).click();
  await builder.condition(either, "department", "starts with", "card");

  const summary = await builder.summarize([["Count"], ["Sum", "double"], ["Count where…"]], []);
  await builder.condition(summary, "cost", "is greater than", "200");
  await summary.getByRole("button", { name: "Group by" }).click();
  await builder.choose("department");
  const floor = await builder.filter("Count", "is at least");
  await builder.parameter(floor, "floor");
  await app.field("floor").fill("500");
  await builder.sort("Sum of double", "descending");
  await builder.limit(3);
  await expect(app.disclosure).toContainText("visits.cost");
  await builder.run();
  await expectAnswer(
    app,
    `SELECT department, count(*), sum(cost * 2) AS total, count(CASE WHEN cost > 200 THEN 1 END)
     FROM visits JOIN patients USING (patient_id)
     WHERE visit_date BETWEEN '2024-03-01' AND '2025-06-30' AND (region IN ('North', 'West') OR department = 'Cardiology')
     GROUP BY department HAVING count(*) >= 500 ORDER BY total DESC LIMIT 3`,
  );

  await builder.add("Columns");
  await builder.choose("department");
  await builder.add("Append");
  await builder.choose("visits");
  await builder.summarize([["Count"]]);
  await builder.run();
  await app.expectRows([["20003"]]);
});

test("a sum that a join repeats is marked, and can count each row once", async ({ app, page }) => {
  await app.loadSample();
  const builder = new Builder(app);
  await builder.start("patients");
  const join = await builder.join("visits");
  await expect(join.getByRole("img", { name: "Warning" })).toBeVisible();
  const summary = await builder.summarize([["Sum", "income"]], ["region"]);
  await builder.run();
  await expect(app.result.locator(".notice")).toContainText("income");
  await app.button("Export").click();
  await expect(page.getByRole("menu")).toContainText(/income.*more than once/);
  await page.keyboard.press("Escape");

  await summary.getByLabel("Count each row once").check();
  await expect(app.result).toContainText("Edited since this run");
  await builder.run();
  await expect(app.result.locator(".notice")).toHaveCount(0);
  await expectAnswer(app, "SELECT region, sum(income) FROM patients GROUP BY region ORDER BY region");

  await app.run("SELECT sum(p.income) FROM patients p JOIN visits v ON p.patient_id = v.patient_id");
  await expect(app.result.locator(".notice")).toContainText(/more than once.*income/);
});

test("a partly covered period is marked in the grid, with no column of its own", async ({ app, machine }) => {
  await app.importFile(machine.file("sales.csv", "day,amount\n2024-01-15,9\n2024-02-01,1\n2024-02-29,2\n"));
  const builder = new Builder(app);
  await builder.start("sales");
  const summary = await builder.summarize([["Sum", "amount"]], ["day"]);
  await summary.getByRole("button", { name: "Preview" }).click();
  await expect(summary.getByRole("cell")).toHaveText(["2024-01-01*", "9", "2024-02-01", "3"]);
  await builder.run();
  await expect(app.result).toContainText("* The data covers only part of this period.");
  await app.cell(1, 2).click();
  await app.page.keyboard.press("s");
  await app.expectRows([
    ["2024-02-01", "3"],
    ["2024-01-01*", "9"],
  ]);
  await app.cell(2, 1).click({ button: "right" });
  await app.page.getByRole("menuitem", { name: "Filter by this", exact: true }).click();
  await app.expectRows([["2024-01-01*", "9"]]);
});

test("later steps follow a rename, say why a removal breaks them, and come back with undo", async ({ app, page }) => {
  await app.loadSample();
  const builder = new Builder(app);
  await builder.start("visits");
  const custom = await builder.custom("half", "visit_id / 2");
  await builder.filter("half", "is at most", "1.5");
  await builder.step(3).getByRole("button", { name: "Preview" }).click();
  const preview = builder.step(3).getByRole("group", { name: "Preview" });
  await expect(preview).toContainText("3 rows");

  await builder.rename(custom.getByLabel("Name of the column"), "part");
  await expect(builder.step(3).getByRole("button", { name: "Column: part" })).toBeVisible();
  await builder.step(3).getByLabel("Value").fill("2");
  await expect(preview).toContainText("4 rows");

  await builder.remove(custom);
  await expect(builder.step(2).getByRole("status")).toContainText("part");
  await expect(app.button("Open as SQL")).toBeDisabled();
  await app.button("Run").click();
  await expect(page.getByText("A step is unfinished or broken", { exact: false }).first()).toBeVisible();

  await page.keyboard.press("ControlOrMeta+Z");
  await expect(builder.sql).toContainText("part");
  await page.keyboard.press("ControlOrMeta+Shift+Z");
  await expect(builder.step(2).getByRole("img", { name: "Problem" })).toBeVisible();
  for (let edits = 0; edits < 3; edits++) await app.button("Undo").click();
  await expect(builder.step(3).getByRole("button", { name: "Column: half" })).toBeVisible();
  await expect(builder.step(3).getByLabel("Value")).toHaveValue("1.5");

  await page.getByRole("tab", { selected: true }).press("Delete");
  await app.button("Undo").click();
  await expect(builder.sql).toContainText("half");
});

test("SQL opens as steps and steps as SQL, and what steps cannot express is pointed at", async ({ app, page }) => {
  await app.loadSample();
  const builder = new Builder(app);
  await app.button("Run").click();
  await expect(app.summary).toContainText("rows in");
  const answer = await app.rows();
  await app.button("Open in builder").click();
  await expect(builder.step(2)).toHaveAccessibleName("Step 2: Join");
  await builder.run();
  expect(await app.rows()).toEqual(answer);
  await app.button("Open as SQL").click();
  await expect(app.editor).toContainText("GROUP BY");
  await builder.run();
  expect(await app.rows()).toEqual(answer);

  await app.write("SELECT visit_id,\n  rank() OVER (ORDER BY cost)\nFROM visits");
  await app.button("Open in builder").click();
  await expect(
    page
      .getByRole("alert")
      .filter({ hasText: /window|OVER/i })
      .first(),
  ).toBeVisible();
  await expect(page.locator(".squiggly-error")).toHaveCount(1);
});

test("a cell leads to a filter, a break-out and its rows", async ({ app, page }) => {
  await app.loadSample();
  const builder = new Builder(app);
  const drill = async (row: number, column: number, item: string) => {
    await app.cell(row, column).click({ button: "right" });
    await page.getByRole("menuitem", { name: item, exact: true }).click();
  };
  await builder.start("patients");
  await builder.summarize([["Count"]], ["region"]);
  await builder.run();
  await expect(app.cell(1, 1)).toHaveText("Central");
  const central = await app.cell(1, 2).innerText();

  await drill(1, 1, "Exclude this");
  await expect(app.summary).toContainText("4 rows in");
  await app.button("Undo").click();
  await builder.run();
  await drill(1, 1, "Filter by this");
  await app.expectRows([["Central", central]]);

  await drill(1, 2, "Break out by…");
  await builder.choose("postcode");
  await expect(app.grid.getByRole("columnheader", { name: /postcode/ })).toBeVisible();
  await app.button("Undo").click();
  await builder.run();
  await drill(1, 2, "See these rows");
  await expect(page.getByRole("tab", { selected: true })).toContainText("rows");
  await expect(app.summary).toContainText(`${central} rows in`);

  await app.grid.getByRole("columnheader", { name: /income/ }).click({ button: "right" });
  await page.getByRole("menuitem", { name: "Filter by this column" }).click();
  await builder.steps.getByLabel("Test").last().selectOption({ label: "is empty" });
  await builder.summarize([["Count"]]);
  await builder.run();
  await expectAnswer(app, "SELECT count(*) FROM patients WHERE region = 'Central' AND income IS NULL");
});

test("a step that would tell a server of a high column is marked, and its preview and its values wait", async ({
  app,
  machine,
  page,
}) => {
  const worker = await machine.startSimulatedWorker(await app.identity());
  await app.addSimulatedSite("lab", worker.url);
  await app.importFile(machine.file("staff.csv", STAFF_CSV), "lab");
  const builder = new Builder(app);
  await builder.start("staff");
  const sort = await builder.sort("salary");
  await expect(sort.getByRole("img", { name: "Reveals" })).toBeVisible();

  let previews = 0;
  page.on("request", (request) => request.url().endsWith("/startPreview") && previews++);
  await sort.getByRole("button", { name: "Preview" }).click();
  await app.button("Run the preview").click();
  await expect(sort.getByRole("row").nth(1)).toContainText("66950.25");
  await sort.getByLabel("Order", { exact: true }).selectOption("descending");
  await app.button("Run the preview").click();
  await expect(sort.getByRole("row").nth(1)).toContainText("102300.00");
  expect(previews).toBe(2);

  let listings = 0;
  page.on("request", (request) => request.url().endsWith("/columnValues") && listings++);
  await (await builder.filter("full_name", "is")).getByRole("button", { name: /^Values:/ }).click();
  await expect(app.dialog.getByRole("status")).toContainText("a query at lab");
  expect(listings).toBe(0);
  await app.dialog.getByRole("option", { name: "List the values" }).click();
  await expect(app.dialog.getByRole("option", { name: "Hana Sato" })).toBeVisible();
  await page.keyboard.press("Escape");

  await app.button(/^staff/).click();
  await app.tab("Profile").click();
  await expect(page.getByRole("row", { name: /salary/ })).toContainText("two queries at lab");
});

test("sources written in place are grouped in a time zone, over a range of dates", async ({ app, page }) => {
  const builder = new Builder(app);
  await builder.start("Steps of its own");
  await builder.steps.getByRole("button", { name: /^Source: Choose/ }).click();
  await builder.choose("SQL");
  await builder.steps.getByRole("textbox", { name: "SQL of the source" }).focus();
  await page.evaluate((sql) => navigator.clipboard.writeText(sql), MOMENTS);
  await page.keyboard.press("ControlOrMeta+V");
  await builder.parameter(await builder.filter("moment", "is between"), "days", "A date range parameter");
  await expect(app.field("days_from")).toHaveAttribute("type", "date");
  await app.field("days_from").fill("2024-01-01");
  await app.field("days_to").fill("2024-02-29");
  const summary = await builder.summarize([["Count"]], ["moment"]);
  await builder.menu(summary.getByRole("button", { name: "Options of this group" }), "Mark partly covered periods");
  await builder.run();
  await expect(app.grid.getByRole("gridcell")).toHaveText([/^2024-01-01/, "2", /^2024-02-01/, "1"]);

  await app.button("Time zone: UTC").click();
  await builder.choose("Asia/Tokyo");
  await builder.run();
  await expect(app.grid.getByRole("gridcell")).toHaveText([/^2024-01-01/, "1", /^2024-02-01/, "1"]);
});

test("a table is profiled on request", async ({ app, page }) => {
  await app.loadSample();
  await app.run("SELECT count(*) - count(income), min(income), max(income) FROM patients");
  const [missing, min, max] = (await app.rows())[0]!.split(",");
  await app.button(/^patients/).click();
  await app.tab("Profile").click();
  await app.button("Profile income").click();
  const cells = page.getByRole("row", { name: /income/ }).getByRole("cell");
  await expect(cells).toContainText([`${missing} (`, /\d/, `${min} to ${max}`]);
  await expect(app.button("Profile region")).toBeVisible();
  await app.button("Profile every column").click();
  await expect(page.getByRole("img", { name: /Distribution of region.*North/ })).toBeVisible();
  await app.button("Build a query").click();
  await expect(new Builder(app).sql).toContainText("patients");
});

test("a whole query is built, run and saved by keyboard alone", async ({ app, page }) => {
  await app.loadSample();
  const { keyboard } = page;
  const builder = new Builder(app);
  const choose = async (name: string) => {
    await expect(app.dialog.getByRole("combobox")).toBeFocused();
    await keyboard.type(name);
    await expect(app.dialog.getByRole("option", { selected: true })).toContainText(name);
    await keyboard.press("Enter");
  };
  const tabTo = async (name: string | RegExp) => {
    const isFocused = () =>
      app
        .button(name)
        .last()
        .evaluate((button) => button === document.activeElement);
    await builder.settle();
    for (let presses = 0; presses < 30 && !(await isFocused()); presses++) await keyboard.press("Tab");
    await expect(app.button(name).last()).toBeFocused();
    await keyboard.press("Enter");
  };

  await keyboard.press("ControlOrMeta+K");
  await choose("Build a query");
  await choose("visits");
  await tabTo("Join");
  await choose("patients");
  await expect(app.button("Column so far: patient_id")).toBeVisible();
  await tabTo("Custom column");
  await keyboard.type("2 * patients.inc");
  await expect(page.locator(".suggest-widget .focused")).toContainText("patients.income");
  await keyboard.press("Enter");
  await tabTo("Filter");
  await choose("patients.region");
  await tabTo(/^Values:/);
  await expect(app.dialog.getByRole("option")).toHaveCount(5);
  await choose("South");
  await keyboard.press("Escape");
  await tabTo("Summarize");
  await choose("Maximum");
  await choose("Custom");
  await tabTo("Group by");
  await choose("department");
  await expect(app.dialog).toHaveCount(0);
  await keyboard.press("ControlOrMeta+Enter");
  await expect(app.summary).toContainText("rows in");
  await keyboard.press("ControlOrMeta+S");
  await keyboard.type("Southern incomes");
  await keyboard.press("Enter");
  await expect(app.tab("Southern incomes")).toBeVisible();
  await expectAnswer(
    app,
    `SELECT department, max(2 * income) FROM visits JOIN patients USING (patient_id)
     WHERE region = 'South' GROUP BY department ORDER BY department`,
  );
});
