import { readFileSync } from "node:fs";
import { scan } from "./harness/axe";
import { seedClinicReport } from "./harness/clinicReport";
import { printed, ReportPage, rowsOf, saveInto } from "./harness/ReportPage";
import { Seed, style } from "./harness/Seed";
import { PAYROLL_SQL, STAFF_CSV } from "./harness/staff";
import { expect, test } from "./harness/test";

const HOSTILE = "</script><img src=x onerror=alert(1)><!--";

const FROM_LATER = `format = 99
name = "Later"
cards = [
  { title = "Forecast", place = [0, 0, 4, 4], content = { kind = "query", saved = "Forecast" } },
  { title = "Map", place = [4, 0, 4, 4], content = { kind = "map", projection = "mercator" } },
]
queries = [{ name = "Forecast", query = { kind = "forecast", horizon = 12 } }]
`;

test("a report keeps its results, says when they are stale, and runs past a failing card", async ({
  app,
  engine,
  machine,
  page,
}) => {
  const report = new ReportPage(app);
  const payroll = report.card("Payroll");
  await app.importFile(machine.file("staff.csv", STAFF_CSV));
  await new Seed(engine).report("Monday", [
    { title: "Broken", place: [0, 0, 4, 4], query: "SELECT wage FROM staff" },
    { title: "Fails late", place: [0, 4, 4, 4], query: "SELECT 1 / (count(*) - count(id)) AS ratio FROM staff" },
    {
      title: "Payroll",
      place: [4, 0, 4, 6],
      query: PAYROLL_SQL,
      chart: { columns: { payroll: style({ format: "currency", currency: "GBP", total: true }) } },
    },
    {
      title: "Earners",
      place: [8, 0, 4, 4],
      query: "SELECT count(*) AS earners FROM staff WHERE salary > $floor",
      chart: { kind: "number", values: ["earners"] },
    },
  ]);
  await report.open("Monday");
  await expect(payroll).toContainText("Not run yet");
  await payroll.getByRole("button", { name: "Disclosure: local, simulated" }).click();
  await expect(app.dialog).toContainText("staff.salary");
  await app.button("Close").click();

  await app.settings.click();
  await app.button("Add the 1 that the cards name").click();
  await app.field("Type").selectOption("Number");
  await app.field("Default").fill("80000");
  await report.saveSettings();
  await report.run();
  await expect(report.card("Broken").getByRole("alert")).toContainText("wage");
  await expect(report.card("Fails late").getByRole("alert")).toContainText(/zero/i);
  await expect(report.card("Earners").getByRole("definition")).toHaveText("3");
  expect((await rowsOf(payroll)).slice(-2)).toEqual([
    ["Radiology", "£84,100.75"],
    ["Total", "£423,001.60"],
  ]);

  await app.field("Floor").fill("lots");
  await expect(report.card("Earners").getByRole("alert")).toContainText(/number/);
  await app.field("Floor").fill("100000");
  await expect(report.card("Earners").getByText("Outdated")).toBeVisible();
  await report.cardAction("Earners", "Run this card");
  await expect(report.card("Earners").getByRole("definition")).toHaveText("1");
  await report.cardAction("Earners", "Receipt");
  await expect(app.dialog).toContainText("floor = (masked)");
  await app.button("Close").click();

  await app.chooseFiles(machine.file("staff.csv", STAFF_CSV.replaceAll("Radiology", "Oncology")));
  await app.dialog.getByRole("radio", { name: "Replace" }).click();
  await app.button("Encrypt and import").click();
  await app.button("Done").click();
  await expect(payroll).toContainText("staff changed");
  await expect(payroll).toContainText("Radiology");

  await app.settings.click();
  await app.field("Suppress small groups").check();
  await app.field("Fewest people in a group that is shown").fill("3");
  await report.chooseColumn("Add a column", "staff.id");
  await report.saveSettings();
  await report.run();
  await expect(payroll.locator(".figure-notes")).toContainText(/fewer than 3/);
  await expect(payroll).toContainText("£253,351.00");
  await expect(payroll).not.toContainText("169,650.60");
  await report.cardAction("Payroll", "Chart settings");
  await expect(app.dialog).toContainText("169,650.60");
  await expect(app.button("Save image")).toBeHidden();
  await app.button("Cancel").click();

  await payroll.getByRole("cell", { name: "Oncology" }).click();
  await page.getByRole("menuitem", { name: "See these rows" }).click();
  await expect(page.getByRole("region", { name: "Generated SQL" })).toContainText("Oncology");
});

test("cards are arranged by pointer and keyboard, and the definition goes out and comes back", async ({
  app,
  engine,
  machine,
  page,
}) => {
  const [report, seed] = [new ReportPage(app), new Seed(engine)];
  const stored = async () => (await seed.call("reports", {}))[0]!;
  const places = async () =>
    (await stored()).cards.map(({ title, place }) => [title, place.x, place.y, place.width, place.height]);
  await seed.report("Plan", [
    { title: "Left", place: [0, 0, 4, 4], query: "SELECT 'a' AS letter, 2 AS n" },
    { title: "Right", place: [4, 0, 4, 4], text: "Words" },
  ]);
  await report.open("Plan");

  const grip = report.card("Left").getByRole("button", { name: /^Move with/ });
  await grip.focus();
  for (const key of ["ArrowRight", "Shift+ArrowDown"]) await page.keyboard.press(key);
  await expect.poll(places).toEqual([
    ["Right", 0, 0, 4, 4],
    ["Left", 4, 0, 4, 5],
  ]);
  const { x, y, width, height } = (await report.card("Left").boundingBox())!;
  const drag = async (fromX: number, fromY: number, byX: number, byY: number) => {
    await page.mouse.move(fromX, fromY);
    await page.mouse.down();
    await page.mouse.move(fromX + byX, fromY + byY, { steps: 5 });
    await page.mouse.up();
  };
  await drag(x + width - 6, y + height - 6, 0, 88);
  await drag(x + 100, y + 16, width + 12, 0);
  const arranged = [
    ["Right", 0, 0, 4, 4],
    ["Left", 8, 0, 4, 7],
  ];
  await expect.poll(places).toEqual(arranged);

  await report.cardAction("Right", "Remove");
  await expect.poll(places).toHaveLength(1);
  await app.button("Undo").click();
  await expect.poll(places).toEqual(arranged);

  await report.cardAction("Left", "Chart settings");
  await app.button("Bar").click();
  await expect(app.dialog.getByRole("img", { name: "Bar chart of n by letter" })).toBeVisible();
  await app.button("Apply and run").click();
  await expect(report.card("Left").getByRole("img", { name: "Bar chart of n by letter" })).toBeVisible();

  // An edit from elsewhere is not overwritten.
  await expect(app.button("Run")).toBeVisible();
  await seed.call("saveReport", { report: { ...(await stored()), timeZone: "Asia/Tokyo" } });
  await report.cardAction("Right", "Move right");
  await app.button("Discard them").click();
  expect(await stored()).toMatchObject({ timeZone: "Asia/Tokyo" });

  await report.action("Export the definition");
  await expect(app.dialog).toContainText("constants of filters");
  const file = await saveInto(machine.folder, app.button("Save the file"));
  await report.action("Delete");
  await app.button("Delete").click();
  await expect(app.sidebar).toContainText("No reports yet");
  await app.button("Import a report").click();
  await app.field("Definition to import").setInputFiles(file);
  await app.button("Import").click();
  await expect(report.card("Right")).toContainText("Words");
  expect(await places()).toEqual(arranged);

  await report.action("Duplicate");
  await expect(app.tab("Plan (copy)")).toBeVisible();
  await app.button("Add a card").click();
  await page.getByRole("option", { name: "Text" }).click();
  await expect(app.field("Text, in Markdown")).toBeFocused();
  await page.keyboard.type("**Bold** move");
  await app.button("Done").click();
  await expect(report.card("Text").locator("strong")).toHaveText("Bold");
});

test("each card shows as it arrives, and Stop ends the rest", async ({ app, engine }) => {
  const report = new ReportPage(app);
  await new Seed(engine).report("Slow", [
    {
      title: "Endless",
      place: [0, 0, 6, 4],
      query: "SELECT max(value % 7) AS n FROM generate_series(1, 10000000000000)",
    },
    { title: "Quick", place: [6, 0, 6, 4], query: "SELECT 42 AS answer" },
  ]);
  await report.open("Slow");
  await app.button("Run").click();
  await expect(report.card("Quick").getByRole("cell")).toHaveText("42");
  await expect(report.card("Endless")).toContainText("Running");
  await app.button("Stop").click();
  await expect(app.button("Run")).toBeEnabled();
  await expect(report.card("Endless")).toContainText("Stopped");
});

test("an export asks before raw high values leave, opens offline, and prints in pages", async ({
  app,
  engine,
  machine,
  page,
}) => {
  const report = new ReportPage(app);
  await app.importFile(machine.file("staff.csv", STAFF_CSV.replace("Hana Sato", HOSTILE)));
  const charts = [0, 1, 2, 3].map((at) => ({
    title: `Plot ${at}`,
    place: [0, 9 + at * 10, 12, 10] as [number, number, number, number],
    query: `SELECT 'Foot ${at}' AS label, 1 AS n`,
    chart: { kind: "bar" as const, by: ["label"], values: ["n"] },
  }));
  await new Seed(engine).report(
    "Roster",
    [
      {
        title: "Notes",
        place: [0, 0, 12, 3],
        text: `Before ${HOSTILE} -->\n\n![spy](https://example.org/spy.png) [link](javascript:alert(1))`,
      },
      {
        title: "People",
        place: [0, 3, 12, 6],
        query: "SELECT full_name, ssn FROM staff WHERE department = $ward",
        chart: { columns: { ssn: style({ hidden: true }) } },
      },
      ...charts,
      {
        title: "Long",
        place: [0, 49, 12, 6],
        query: "SELECT 'Row ' || value AS ledger_line FROM generate_series(1, 120) ORDER BY value",
      },
    ],
    { parameters: [{ name: "ward", label: "Ward", kind: "text", from: null, default: "Radiology" }] },
  );
  await report.open("Roster");
  await report.preview();
  await expect(app.dialog.getByRole("cell", { name: HOSTILE })).toBeVisible();
  await expect(app.dialog.getByRole("group", { name: "Raw high values" })).toContainText("full_name");
  for (const way of ["HTML", "Excel", "CSV (zip)", "Print or PDF"]) await expect(app.button(way)).toBeDisabled();
  await app.field("Let these raw high values leave, unencrypted").check();

  expect(readFileSync(await saveInto(machine.folder, app.button("Excel")), "latin1")).toContain("xl/workbook.xml");
  expect(readFileSync(await saveInto(machine.folder, app.button("CSV (zip)")), "latin1")).toMatch(/^PK.*People\.csv/is);
  const file = await saveInto(machine.folder, app.button("HTML"));
  expect(readFileSync(file, "utf8")).not.toContain("900-73-5528");

  const faults: string[] = [];
  const offline = await report.openOffline(file, faults);
  await expect(offline.getByRole("cell", { name: HOSTILE })).toBeVisible();
  await expect(offline.getByRole("article", { name: "Notes" })).toContainText(HOSTILE);
  await expect(offline.getByRole("img", { name: "Bar chart of n by label" })).toHaveCount(4);
  await expect(offline.locator("img, a")).toHaveCount(0);
  await offline.getByRole("region", { name: "Receipts" }).getByText("People", { exact: true }).click();
  await expect(offline.getByRole("main").locator("details[open]")).toContainText(
    /staff, version \d.*simulated.*Signed by/,
  );
  await scan(offline, "the export");

  await page.evaluate(() => (window.print = () => void (document.body.dataset.printed = "")));
  const exports = () => new Seed(engine).call("log", { before: null, limit: 10, kinds: ["export"] });
  const logged = (await exports()).length;
  const ban = { kind: "policy", message: "The administrator does not allow exporting reports.", span: null };
  await page.route("**/api/exportReport", (route) => route.fulfill({ status: 400, json: ban }), { times: 1 });
  await app.button("Print or PDF").click();
  await expect(app.dialog).toContainText(ban.message);
  await expect(page.locator("body")).not.toHaveAttribute("data-printed");
  await app.button("Print or PDF").click();
  await expect(page.locator("body")).toHaveAttribute("data-printed");
  expect(await exports()).toHaveLength(logged + 1);
  for (const pages of [await printed(page), await printed(offline)]) {
    expect(pages[0]).toMatch(/Roster\nExported .*\nWard Radiology\n/);
    expect(pages.join()).not.toContain("Print or PDF");
    for (const at of charts.keys()) expect(pages.find((text) => text.includes(`Plot ${at}`))).toContain(`Foot ${at}`);
    const ledger = pages.filter((text) => /^Row \d+$/m.test(text));
    expect(ledger.length).toBeGreaterThan(2);
    for (const text of ledger) expect(text).toContain("ledger_line");
    expect(ledger.join("\n").match(/^Row \d+$/gm)).toHaveLength(120);
    expect(pages.at(-1)).toContain("Signed by");
  }
  expect(faults).toEqual([]);
});

test("a bar is drilled with the report's parameters", async ({ app, engine, page }) => {
  const report = new ReportPage(app);
  await app.loadSample();
  await seedClinicReport(new Seed(engine));
  await report.open("Clinic costs");
  await app.button(/^Dates:/).click();
  await app.field("To").fill("2024-07-31");
  await page.getByRole("group", { name: "Fixed dates" }).getByRole("button", { name: "Use" }).click();
  await report.cardAction("Visits by diagnosis", "Run this card");
  const bar = report.card("Visits by diagnosis").locator("path[fill='#0072b2']").first();
  await bar.hover();
  const visits = await page.locator(".plot-tip .push").innerText();
  await page.mouse.down();
  await page.mouse.up();
  await page.getByRole("menuitem", { name: "See these rows" }).click();
  await expect(app.field("dates_to")).toHaveValue("2024-07-31");
  await expect(app.summary).toHaveText(new RegExp(`^${visits} rows in`));
});

test("a query and a card from a later version say so, and go out again as they came", async ({
  app,
  machine,
  page,
}) => {
  const report = new ReportPage(app);
  await app.button("Import a report").click();
  await app.field("Definition to import").setInputFiles(machine.file("later.toml", FROM_LATER));
  await app.button("Import").click();
  for (const card of ["Forecast", "Map"]) await expect(report.card(card)).toContainText("later version");
  await app.sidebar.getByRole("button", { name: "Forecast", exact: true }).click();
  await expect(page.getByText(/^Forecast: .*later version/).first()).toBeVisible();
  await expect(app.tab("Forecast")).toBeHidden();

  await report.cardAction("Map", "Move right");
  await report.action("Export the definition");
  const definition = readFileSync(await saveInto(machine.folder, app.button("Save the file")), "utf8");
  for (const kept of ["horizon = 12", "mercator"]) expect(definition).toContain(kept);
});
