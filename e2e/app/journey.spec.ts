import { readFileSync } from "node:fs";
import type { ReportDocument } from "../../src-ui/backend/generated";
import { Builder } from "./harness/Builder";
import { stop } from "./harness/programs";
import { ReportPage, saveInto } from "./harness/ReportPage";
import { expect, test } from "./harness/test";

const OVERHEADS = `ward,overhead
Cardiology,1.25
Respiratory,1.10
Endocrinology,1.05
Neurology,1.40
Orthopaedics,1.15
`;

const byHand = (region: string) => `
  SELECT to_char(v.visit_date, '%Y-%m') AS month, sum(v.cost * o.overhead) AS full_cost
  FROM visits v, patients p, overheads o
  WHERE p.patient_id = v.patient_id AND o.ward = v.department AND p.region = '${region}'
  GROUP BY 1 HAVING count(*) > 165 ORDER BY 1`;

test("an analyst who writes no SQL builds a report, and reruns and exports it after a restart", async ({
  app,
  engine,
  machine,
  page,
}) => {
  const [builder, report] = [new Builder(app), new ReportPage(app)];
  await app.loadSample();
  await app.importFile(machine.file("overheads.csv", OVERHEADS));

  await builder.start("visits");
  await builder.join("patients");
  await builder.join("overheads", "Inner join", ["department", "ward"]);
  await builder.custom("full_cost", "cost * overheads.overhead");
  await builder.parameter(await builder.filter("patients.region", "is"), "region");
  await app.field("region").fill("North");
  await builder.summarize([["Sum", "full_cost"], ["Count"]], ["visit_date"]);
  await builder.filter("Count", "is greater than", "165");
  await builder.run();
  await builder.chart();
  await expect(app.result.getByRole("img", { name: /^Line chart of Sum of full_cost by/ })).toContainText(
    /[A-Z][a-z]{2} 2024/,
  );
  await builder.save("Busy months");

  await builder.addToReport();
  await app.field("Name of the report").fill("Monthly costs");
  await app.button("Add").click();
  await expect(app.field("Region")).toHaveValue("North");
  await app.settings.click();
  await app.field("Type").selectOption("List from a column");
  await report.chooseColumn("Choose a column", "patients.region");
  await report.saveSettings();
  await report.run();
  await expect(app.statusLine).toContainText("Tabs saved");

  await stop(engine.child, "SIGKILL");
  await page.goto((await machine.startEngine()).url);
  const runs: string[] = [];
  page.on("request", (request) => request.url().endsWith("/runCard") && runs.push(request.url()));
  await app.unlock();
  const card = report.card("Busy months");
  await expect(card.getByRole("img", { name: /^Line chart/ })).toContainText("2024");
  await expect(card).toContainText(/Ran .*(now|ago)/);
  expect(runs).toEqual([]);

  const exported = async () => {
    await report.preview();
    const consent = app.field("Let these raw high values leave, unencrypted");
    await expect(consent).toBeHidden();
    const html = readFileSync(await saveInto(machine.folder, app.button("HTML")), "utf8");
    await app.button("Close").click();
    const { parameters, cards } = JSON.parse(/id="hadal-document">(.*?)<\/script>/s.exec(html)![1]!) as ReportDocument;
    const rows = cards.flatMap(({ content }) => (content.kind === "figure" ? content.result.figure.rows : []));
    return { region: parameters[0]?.value, rows: rows.map(([month, cost]) => `${month?.slice(0, 7)},${cost}`) };
  };
  const north = await exported();
  await report.choose("Region", "West");
  await expect(card).toContainText("Outdated");
  await report.run();
  await expect(card).not.toContainText("Outdated");
  const west = await exported();

  for (const [region, found] of Object.entries({ North: north, West: west })) {
    await app.run(byHand(region));
    const rows = await app.rows();
    // The filter after the summary keeps some of the 24 months, and not all.
    expect(rows.length).toBeGreaterThan(2);
    expect(rows.length).toBeLessThan(24);
    expect(found).toEqual({ region, rows });
  }
});
