import { STAFF_CSV } from "./harness/staff";
import { expect, test } from "./harness/test";
import { Valve } from "./harness/Valve";

test("values are shown exactly", async ({ app, page }) => {
  await page.setViewportSize({ width: 2600, height: 860 });
  const values = {
    "9007199254740993": "9007199254740993",
    "CAST('-12.5' AS DECIMAL(10,2))": "-12.50",
    "CAST('123456789012345678901234567.891' AS DECIMAL(38,3))": "123456789012345678901234567.891",
    "CAST(0.1 AS REAL)": "0.1",
    "DATE '0001-02-03'": "0001-02-03",
    "TIME '23:59:59.000001'": "23:59:59.000001",
    "TIMESTAMP '1969-12-31 23:59:59.999999'": "1969-12-31 23:59:59.999999",
    "TIMESTAMP '2024-06-01 12:00:00' AT TIME ZONE '+02:00'": "2024-06-01 10:00:00 UTC",
    true: "true",
    NULL: "NULL",
    "'NULL'": "NULL",
    "''": "",
  };
  await app.run(
    `SELECT ${Object.keys(values)
      .map((value, at) => `${value} AS c${at}`)
      .join(", ")}`,
  );
  await app.expectRows([Object.values(values)]);
  await expect(app.cell(1, 10).locator(".null")).toHaveCount(1);
  await expect(app.cell(1, 11).locator(".null")).toHaveCount(0);
});

test("columns of one name keep their own values and types", async ({ app }) => {
  await app.run("SELECT a.x, b.x FROM (SELECT CAST(1.5 AS DECIMAL(4,2)) AS x) a, (SELECT 'text' AS x) b");
  await app.expectRows([["1.50", "text"]]);
});

test("a result is sorted, copied, exported and resized", async ({ app, machine, page }) => {
  await app.importFile(machine.file("staff.csv", STAFF_CSV));
  await app.run("SELECT badge, salary FROM staff WHERE id <= 3 ORDER BY id");
  const [first, second, third] = [
    ["00417", "91250.50"],
    ["00032", "78400.10"],
    ["01108", "102300.00"],
  ];
  const salary = app.grid.getByRole("columnheader", { name: "salary" });

  await salary.click();
  await app.expectRows([second, first, third]);
  await salary.click();
  await app.expectRows([third, first, second]);
  await expect(salary).toHaveAttribute("aria-sort", "descending");

  await app.cell(1, 1).click();
  await app.cell(2, 2).click({ modifiers: ["Shift"] });
  await page.keyboard.press("ControlOrMeta+C");
  await expect.poll(() => app.clipboard()).toBe("01108\t102300.00\n00417\t91250.50");

  const csv = await app.exportAs("CSV for programs");
  expect(csv.trim().split(/\r?\n/)).toEqual(["badge,salary", third.join(), first.join(), second.join()]);

  const before = (await salary.boundingBox())!;
  await page.mouse.move(before.x + before.width - 3, before.y + 10);
  await page.mouse.down();
  await page.mouse.move(before.x + before.width + 97, before.y + 10);
  await page.mouse.up();
  await expect(app.cell(1, 2)).toHaveCSS("width", `${before.width + 100}px`);

  await salary.click();
  await app.expectRows([first, second, third]);
});

test("hostile text stays text in the page, the clipboard and the export for spreadsheets", async ({
  app,
  machine,
  page,
}) => {
  const markup = "<img src=x onerror=document.title=1>";
  await app.chooseFiles(machine.file("notes.csv", `id,<b>note</b>\n1,${markup}\n2,=1+1\n3,"a\tb"\n`));
  await expect(app.dialog).toContainText(markup);
  await app.button("Encrypt and import").click();
  await app.button("Done").click();

  await app.run("SELECT * FROM notes ORDER BY id");
  await expect(app.cell(1, 2)).toHaveText(markup);
  await expect(app.grid.getByRole("columnheader").last()).toHaveText("<b>note</b>");
  await expect(page.getByRole("main").locator("img, b")).toHaveCount(0);

  await app.cell(2, 2).click();
  await page.keyboard.press("Shift+ArrowDown");
  await page.keyboard.press("ControlOrMeta+C");
  await expect.poll(() => app.clipboard()).toBe(`'=1+1\n"a\tb"`);
  expect(await app.exportAs("CSV for spreadsheets")).toContain("'=1+1");

  await app.cell(1, 2).dblclick();
  await expect(app.dialog).toContainText(markup);
  await expect(page).toHaveTitle("Hadal");
});

test("a million rows show their first page before the rest has arrived, and scroll to the last", async ({
  app,
  machine,
  page,
}) => {
  const valve = new Valve((await machine.startSimulatedWorker(await app.identity())).url);
  try {
    await app.addSimulatedSite("lab", await valve.listen());
    const thousand = Array.from({ length: 1000 }, (_, n) => n).join("\n");
    await app.importFile(machine.file("digits.csv", `n\n${thousand}\n`), "lab");

    valve.holdAfter(2_000_000);
    await app.write("SELECT a.n * 1000 + b.n + 1 AS n FROM digits a, digits b ORDER BY 1");
    await app.button("Run").click();
    await expect(app.cell(1, 1)).toHaveText("1");
    await expect(app.summary).toContainText("so far");

    valve.release();
    await expect(app.summary).toContainText("1,000,000 rows in");
  } finally {
    valve.close();
  }

  await app.grid.evaluate((grid) => grid.scrollTo({ top: grid.scrollHeight }));
  await expect(app.cell(1_000_000, 1)).toHaveText("1000000");
  await expect(app.cell(1_000_000, 1)).toBeInViewport({ ratio: 0.99 });

  // The scrollbar is compressed, but the wheel still moves by true pixels: here, 100 rows.
  await app.cell(1_000_000, 1).click();
  await page.mouse.wheel(0, -2600);
  await expect(app.grid.getByRole("gridcell").last()).toHaveText(/^99990[01]$/);

  await page.keyboard.press("ControlOrMeta+Home");
  await expect(app.cell(1, 1)).toHaveText("1");
});

test("a stopped run keeps its rows, and says that they are not all", async ({ app }) => {
  await app.write(
    "SELECT value FROM generate_series(1, 1000000000000) WHERE value <= 500000 OR value % 1000000007 = 0",
  );
  await app.button("Run").click();
  await expect(app.cell(1, 1)).not.toBeEmpty();
  await app.button("Stop").click();
  await expect(app.summary).toContainText("not the whole answer");
  await expect(app.cell(1, 1)).not.toBeEmpty();
  await expect(app.button("Export")).toBeDisabled();
});
