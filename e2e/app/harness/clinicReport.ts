// A report on the sample data, for the screenshots and the accessibility scan.
import { expect } from "@playwright/test";
import type { Query, Step } from "../../../src-ui/backend/generated";
import type { App } from "./App";
import { ReportPage } from "./ReportPage";
import { style, type Seed } from "./Seed";

type Summary = Extract<Step, { kind: "summarize" }>;

const measure = (name: string, total: "count" | "distinct" | "sum" | "average", column: string | null = null) => ({
  name,
  total,
  column,
  with: null,
  percent: null,
  only: null,
  once: false,
  show: null,
});

const group = (name: string, column: string) => ({ name, column, into: null });

function visits(by: Summary["by"], measures: Summary["measures"], ...more: Step[]): Query {
  const dates = [{ parameter: "dates_from" }, { parameter: "dates_to" }];
  const steps: Step[] = [
    { kind: "data", source: { kind: "table", name: "visits" } },
    {
      kind: "join",
      source: { kind: "table", name: "patients" },
      name: "patients",
      how: "inner",
      on: [{ left: "patient_id", is: "=", right: "patient_id" }],
    },
    { kind: "filter", condition: { kind: "test", column: "visit_date", test: "between", values: dates } },
    {
      kind: "filter",
      condition: { kind: "test", column: "patients.region", test: "is", values: [{ parameter: "region" }] },
    },
    { kind: "summarize", by, measures },
    ...more,
  ];
  return { kind: "steps", question: { steps, timeZone: null } };
}

export async function seedClinicReport(seed: Seed): Promise<void> {
  const dollars = style({ format: "currency", currency: "USD", decimals: 0, total: true });
  const [cost, count] = [measure("Cost", "sum", "cost"), measure("Visits", "count")];
  const month = {
    name: "Month",
    column: "visit_date",
    into: { kind: "period", unit: "month", markPartial: true },
  } as const;
  const department = group("Department", "department");
  const largest = (column: string): Step => ({ kind: "sort", by: [{ column, descending: true, emptyFirst: false }] });
  const byMonth: Step = { kind: "sort", by: [{ column: "Month", descending: false, emptyFirst: false }] };
  await seed.report(
    "Clinic costs",
    [
      {
        title: "",
        place: [0, 0, 6, 3],
        text: "# Where the money goes\nCosts are **as billed**, by the date of the visit.",
      },
      {
        title: "Cost",
        place: [6, 0, 3, 3],
        query: visits([], [cost]),
        chart: { kind: "number", values: ["Cost"], columns: { Cost: dollars } },
      },
      {
        title: "Patients",
        place: [9, 0, 3, 3],
        query: visits([], [measure("Patients", "distinct", "patient_id")]),
        chart: { kind: "number", values: ["Patients"] },
      },
      {
        title: "Cost by month",
        place: [0, 3, 12, 8],
        query: visits([month, department], [cost], byMonth),
        chart: {
          kind: "bar",
          by: ["Month"],
          series: "Department",
          values: ["Cost"],
          stacked: true,
          columns: { Cost: dollars },
        },
      },
      {
        title: "Departments",
        place: [0, 11, 6, 7],
        query: visits([department], [count, cost], largest("Cost")),
        chart: { columns: { Cost: dollars, Visits: style({ total: true }) } },
      },
      {
        title: "Visits by diagnosis",
        place: [6, 11, 6, 7],
        query: visits([group("Diagnosis", "diagnosis")], [count], largest("Visits")),
        chart: { kind: "bar", by: ["Diagnosis"], values: ["Visits"] },
      },
    ],
    {
      parameters: [
        { name: "dates", label: "Dates", kind: "dateRange", from: null, default: "2024-07-01..2025-12-15" },
        { name: "region", label: "Region", kind: "list", from: "patients.region", default: "" },
      ],
    },
  );
}

/** Walks through a report and its dialogs, and calls `visit` at each. The sample data must be there. */
export async function reportTour(app: App, seed: Seed, visit: (screen: string) => Promise<void>): Promise<void> {
  const { page, dialog } = app;
  const report = new ReportPage(app);
  const show = async (screen: string) => {
    await visit(screen);
    await page.keyboard.press("Escape");
    await expect(dialog).toBeHidden();
  };
  await seedClinicReport(seed);
  await report.open("Clinic costs");
  await report.run();
  await expect(page.getByRole("main").getByRole("alert")).toHaveText([]);
  await expect(page.locator(".plot svg")).toHaveCount(2);
  await app.button("Run").blur();
  await visit("report");

  await app.button(/^Dates:/).click();
  await show("report-dates");
  await app.settings.click();
  await app.field("Suppress small groups").check();
  await report.chooseColumn("Add a column", "patients.patient_id");
  await expect(app.button("Remove patients.patient_id")).toBeVisible();
  await show("report-settings");
  await report.cardAction("Cost by month", "Receipt");
  await expect(dialog).toContainText("Signed by");
  await show("report-receipt");
  await report.cardAction("Cost by month", "Chart settings");
  await expect(dialog.locator(".plot svg")).toBeVisible();
  await dialog.getByRole("group", { name: "Style of Cost" }).getByRole("button").click();
  await show("report-chart");
  await report.preview();
  await expect(dialog.locator(".plot svg")).toHaveCount(2);
  await show("report-export");
}
