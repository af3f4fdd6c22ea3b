import { readFileSync } from "node:fs";
import { rowsOf, saveInto } from "./harness/ReportPage";
import { STAFF_CSV } from "./harness/staff";
import { expect, test } from "./harness/test";

const HOSTILE = "<img src=x onerror=alert(1)>";

const SPEND = `SELECT * FROM (VALUES
  ('North', 'Beds', 10.10, 1), ('North', 'Drugs', 20.20, 2),
  ('${HOSTILE}', 'Beds', 30.30, 3), ('${HOSTILE}', 'Drugs', 40.45, 4)
) AS spend (region, item, cost, orders)`;

test("every kind of chart draws the result, and its text stays text", async ({ app, machine, page }) => {
  const { result } = app;
  const settings = result.getByRole("group", { name: "Chart settings" });
  const settled = () => expect(result.locator("[aria-busy=true]")).toHaveCount(0);
  const choose = async (kind: string, figure: string) => {
    const button = result.getByRole("toolbar").getByRole("button", { name: kind, exact: true });
    await button.click();
    await expect(result.locator(`.figure[data-kind=${figure}]`)).toBeVisible();
    await settled();
  };
  const plot = result.locator(".plot");
  const marks = (colour: string) => plot.locator(`path[fill="${colour}"]`);
  const [blue, orange] = ["#0072b2", "#e69f00"];

  await app.run(SPEND);
  await app.button("Chart").click();
  await app.settings.click();
  await choose("Bar", "bar");
  await settings.getByLabel("X axis").selectOption("region");
  await settings.getByLabel("Series").selectOption("item");
  await settings.getByLabel("Values").selectOption("cost");
  await expect(plot).toHaveAccessibleName("Bar chart of cost by region and item");

  // Two bars in each colour, and its key in the legend.
  const left = async (colour: string) => (await marks(colour).first().boundingBox())?.x;
  await settings.getByLabel("Stacked").uncheck();
  await expect(marks(blue)).toHaveCount(3);
  await expect.poll(async () => (await left(orange))! - (await left(blue))!).toBeGreaterThan(10);
  await settings.getByLabel("Stacked").check();
  await expect.poll(async () => (await left(orange))! - (await left(blue))!).toBeCloseTo(0);

  await settings.getByRole("button", { name: "cost" }).click();
  await settings.getByLabel("Format").selectOption("Currency");
  await settings.getByRole("combobox", { name: "Currency" }).selectOption("EUR");
  await expect(plot).toContainText("€60");
  await marks(blue).nth(1).hover();
  await expect(plot.locator(".plot-tip")).toHaveText(`${HOSTILE}Beds€30.30Drugs€40.45`);
  await expect(result.locator("img")).toHaveCount(0);

  await app.button("Save image").click();
  const svg = readFileSync(await saveInto(machine.folder, page.getByRole("menuitem", { name: "SVG" })), "utf8");
  const texts = await page.evaluate((svg) => {
    const parsed = new DOMParser().parseFromString(svg, "image/svg+xml");
    return [...parsed.querySelectorAll("text, img, parsererror")].map(({ textContent }) => textContent);
  }, svg);
  expect(texts).toEqual(
    expect.arrayContaining(["Query 1", "North", "Drugs", "€60", expect.stringMatching(/^<img src=x/)]),
  );
  await app.button("Save image").click();
  const png = readFileSync(await saveInto(machine.folder, page.getByRole("menuitem", { name: "PNG" })));
  expect([png.toString("latin1", 1, 4), png.readUInt32BE(16)]).toEqual(["PNG", 1920]);

  for (const [kind, figure, text] of [
    ["Line", "line", "North"],
    ["Area", "area", "North"],
    ["Heat map", "heatMap", "40.45"],
    ["Pie", "pie", "%"],
    ["Scatter", "scatter", "cost"],
    ["Histogram", "histogram", " – "],
  ] as const) {
    await choose(kind, figure);
    await expect(plot).toHaveAccessibleName(new RegExp(`^${kind} chart of`));
    await expect(plot).toContainText(text);
  }

  await choose("Pivot table", "pivot");
  await settings.getByLabel("Columns", { exact: true }).selectOption("item");
  const values = settings.getByRole("group", { name: "Values" });
  await values.getByLabel("cost").check();
  await values.getByLabel("orders").uncheck();
  const cost = settings.getByRole("group", { name: "Style of cost" });
  if (!(await cost.getByLabel("Label").isVisible())) await cost.getByRole("button").click();
  await cost.getByLabel("Show the total").check();
  await expect
    .poll(() => rowsOf(result))
    .toEqual([
      ["region", "Beds", "Drugs", "Total"],
      ["North", "€10.10", "€20.20", "€30.30"],
      [HOSTILE, "€30.30", "€40.45", "€70.75"],
      ["Total", "€40.40", "€60.65", "€101.05"],
    ]);

  await app.run("SELECT CAST('12345678901234567890.12' AS DECIMAL(30, 2)) AS debt");
  await app.button("Chart").click();
  await expect(result.getByRole("definition")).toHaveText("12,345,678,901,234,567,890.12");
});

test("a long result says what its chart left out, and its table scrolls to the last row", async ({ app }) => {
  const { result } = app;
  await app.run("SELECT value AS n, value * 2 AS twice FROM generate_series(1, 10000) ORDER BY n");
  await app.button("Chart").click();
  const kinds = result.getByRole("toolbar");
  await kinds.getByRole("button", { name: "Bar" }).click();
  await expect(result.locator("[data-kind=bar] .figure-notes")).toContainText(/10,000|left out/);

  await kinds.getByRole("button", { name: "Table", exact: true }).click();
  await expect(result.getByRole("table")).toHaveAttribute("aria-rowcount", /1000[12]/);
  await result.getByRole("group", { name: /^Rows of/ }).press("End");
  await expect(result.locator("[aria-rowindex='10001']")).toContainText("20,000");
  expect(await result.getByRole("row").count()).toBeLessThan(100);
});

test("an image of raw high values needs a confirmation, and a bar leads to its rows", async ({
  app,
  machine,
  page,
}) => {
  await app.importFile(machine.file("staff.csv", STAFF_CSV));
  await app.run("SELECT full_name, sum(salary) AS pay FROM staff GROUP BY full_name ORDER BY pay DESC");
  await app.button("Chart").click();
  await app.button("Save image").click();
  await page.getByRole("menuitem", { name: "SVG" }).click();
  await expect(app.dialog.getByRole("listitem")).toHaveText(["full_name"]);
  await expect(app.button("Save SVG")).toBeDisabled();
  await app.field("Let these raw high values leave, unencrypted").check();
  expect(await app.download(app.button("Save SVG"))).toContain("Priya Raman");
  await expect(app.button("Save image")).toBeFocused();

  await app.result.locator(".plot path[fill='#0072b2']").first().click();
  await page.getByRole("menuitem", { name: "See these rows" }).click();
  await expect(app.summary).toContainText("1 row in");
  await expect(app.grid).toContainText("Priya Raman");
});
