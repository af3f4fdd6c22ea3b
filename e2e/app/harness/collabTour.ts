// Two hospitals, each with its own workspace and worker, from their cards to their audit log.
import { expect, type Locator } from "@playwright/test";
import { App } from "./App";
import { Builder } from "./Builder";
import type { Machine } from "./Machine";
import type { Server } from "./programs";
import { ReportPage, saveInto } from "./ReportPage";
import { Seed } from "./Seed";
import { PASSPHRASE } from "./staff";
import { addSite, identityOf, load } from "./stock";

export type Hospital = App & { seed: Seed; worker: Server };
export type Visit = (app: App, screen: string) => Promise<void>;

const POLICY = `[tables.diagnoses.columns]
patient.range = [1, 9999]
condition.values = ["Asthma", "Diabetes", "Migraine", "Sarcoidosis"]
cost.range = [0, 500]`;

const ERROR_BAR = "[stroke-width='1.25']";
const PATIENTS_SQL =
  "SELECT condition, COUNT(*) AS patients FROM diagnoses\nWHERE cost >= $least\nGROUP BY condition ORDER BY condition";
const PRIVATE_SQL = "SELECT condition, COUNT(*) AS diagnoses FROM diagnoses\nGROUP BY condition ORDER BY condition";

/** Each hospital has two people with sarcoidosis, who are too few to be shown. */
function diagnoses(firstPatient: number): string {
  const people = { Asthma: 60, Diabetes: 40, Migraine: 20, Sarcoidosis: 2 };
  const conditions = Object.entries(people).flatMap(([name, count]) => Array<string>(count).fill(name));
  const rows = conditions.map((name, at) => `${firstPatient + at},${name},${at % 2 ? 100 : 300},Room ${at}\n`);
  return `patient,condition,cost,room\n${rows.join("")}`;
}

export async function hospitals(app: App, seed: Seed, machine: Machine): Promise<[north: Hospital, east: Hospital]> {
  const engine = await machine.startEngine("east");
  const theirSeed = new Seed(engine);
  await theirSeed.call("createWorkspace", { passphrase: PASSPHRASE });

  async function stocked(app: App, seed: Seed, firstPatient: number): Promise<Hospital> {
    const worker = await machine.startSimulatedWorker(await identityOf(seed));
    await addSite(seed, "ours", worker.url);
    await load(seed, diagnoses(firstPatient), "diagnoses", "ours", POLICY);
    return Object.assign(app, { seed, worker });
  }
  const other = new App(await app.page.context().newPage());
  const [north, east] = [await stocked(app, seed, 1), await stocked(other, theirSeed, 1001)];
  await Promise.all([north.refresh(), east.page.goto(engine.url)]);
  return [north, east];
}

export const view = (app: App, name: string): Promise<void> =>
  app.page.getByRole("tablist", { name: "Views of the collaboration" }).getByRole("tab", { name }).click();

export const main = (app: App): Locator => app.page.getByRole("main");

export async function choose(app: App, menu: string, item: string): Promise<void> {
  await app.button(menu).click();
  await app.page.getByRole("menuitem", { name: item }).click();
}

/** A page in the background is slowed. */
export async function turnTo(app: App, standing: string): Promise<void> {
  await app.page.bringToFront();
  await app.button("Sync collaborations").click();
  await expect(app.button("Sync collaborations")).toBeEnabled();
  await app.button(`study ${standing}`).click();
}

export async function sign(app: App, version: number): Promise<void> {
  await app.button(`Sign version ${version}`).click();
  await app.button("Sign").click();
  await expect(main(app)).toContainText(`Signed version ${version} of study.`);
}

async function offer(app: App, name: string): Promise<void> {
  await app.field("Your name").fill(name);
  await app.dialog.getByRole("checkbox", { name: /^diagnoses/ }).check();
}

async function rename(app: App, name: string): Promise<void> {
  await app.button("Rename the table").click();
  await app.field("Name of the table").fill(name);
  await app.button("Rename").click();
}

async function draft(north: App, east: App, machine: Machine, visit: Visit): Promise<void> {
  await east.page.bringToFront();
  await choose(east, "More for collaborations", "My card");
  await offer(east, "East");
  await visit(east, "collab-card");
  const card = await saveInto(machine.folder, east.button("Save the card"));

  await north.page.bringToFront();
  await north.button("New collaboration").click();
  await north.field("Name of the collaboration").fill("study");
  await offer(north, "North");
  await north.field("Card files").setInputFiles(card);
  await expect(north.dialog).toContainText("offers diagnoses");
  await visit(north, "collab-new");
  await north.button("Write the terms").click();

  const preview = north.page.getByRole("region", { name: "Preview of the terms" });
  await expect(preview).toContainText("It allows no query yet");
  await visit(north, "collab-terms");
  await north.dialog.getByRole("button", { name: "diagnoses" }).click();
  await north.dialog.getByRole("checkbox", { name: "room", exact: true }).uncheck();
  await north.field("Person column").selectOption("patient");
  for (const budget of await north.field("Has a budget for private answers").all()) await budget.check();
  await expect(preview).toContainText("Its budget for diagnoses is ε 5");
  await expect(preview).not.toContainText("room");
  await visit(north, "collab-terms-table");

  await rename(north, "cases");
  await north.button("Add a column").click();
  await north.field("Name of the column").fill("ward");
  await north.button("Add").click();
  await expect(preview).toContainText(/cases.*ward/s);
  await expect(north.dialog.getByRole("checkbox", { name: "room", exact: true })).not.toBeChecked();
  await north.dialog.getByRole("checkbox", { name: "ward", exact: true }).click();
  await rename(north, "diagnoses");

  await north.button("Add a query").click();
  await north.field("Name of the query").fill("patients by condition");
  await north.field("SQL").fill(PATIENTS_SQL.replace("cost", "price"));
  await north.field("Type of least").selectOption("integer");
  await expect(preview.getByRole("alert")).toContainText("price");
  await north.field("SQL").fill(PATIENTS_SQL);
  await north.button("Add a query").click();
  await north.field("Name of the query").fill("noisy counts");
  await north.field("SQL").fill(PRIVATE_SQL);
  await north.field("Rule").selectOption("private");
  await north.field("ε for each run").clear();
  await north.field("ε for each run").pressSequentially("0.5");
  await expect(preview).toContainText("differentially private (ε 0.5");
  await visit(north, "collab-terms-query");

  await north.button("Edit as text").click();
  await expect(north.field("Terms as text")).toHaveValue(/person = "patient"/);
  await north.button("Draft the agreement").click();
  await expect(main(north)).toContainText("simulated enclaves, so their administrators can read everything");
}

async function askInReport(east: App, visit: Visit): Promise<void> {
  const [builder, report] = [new Builder(east), new ReportPage(east)];
  await view(east, "Queries");
  await visit(east, "collab-queries");
  await main(east)
    .getByRole("region", { name: "patients by condition" })
    .getByRole("button", { name: "Open as SQL" })
    .click();
  await east.field("least").fill("200");
  await expect(east.disclosure).toContainText("It goes to East.");
  await expect(east.statusLine).toContainText("simulated enclaves");
  await builder.run();
  await east.expectRows([
    ["Asthma", "60"],
    ["Diabetes", "40"],
    ["Migraine", "20"],
  ]);
  await expect(east.result).toContainText("The minimum group size applies");

  await builder.save("Patients");
  await builder.addToReport();
  await east.button("Add").click();
  await report.run();
  await expect(report.card("Patients")).toContainText(/Asthma60.*The minimum group size applies/);
  await report.cardAction("Patients", "Receipt");
  await expect(east.dialog).toContainText("By the workers of East and North");
  await visit(east, "collab-receipt");
  await east.button("Close").click();
}

async function askPrivately(east: App, visit: Visit): Promise<void> {
  const builder = new Builder(east);
  await east.button("study in force").click();
  await main(east).getByRole("region", { name: "noisy counts" }).getByRole("button", { name: "Open as SQL" }).click();
  await expect(east.disclosure).toContainText(/It spends ε 0.5 .* of North for diagnoses, which leaves ε 4.5/);
  await expect(east.disclosure).toContainText(/diagnoses is within ± \d+/);
  await expect(east.disclosure.getByRole("region", { name: "Padding" })).toBeHidden();
  await visit(east, "collab-cost");
  await builder.run();
  await builder.chart();
  await expect(east.result.getByRole("img", { name: /with error bars/ }).locator(ERROR_BAR)).toHaveCount(5);
  await expect(east.disclosure).toContainText("again, at no cost");
  await visit(east, "collaboration");

  await east.button(/^study_diagnoses/).click();
  await expect(main(east).getByRole("row", { name: /^North/ })).toContainText("ε 0.5 of 5 spent");
  await visit(east, "collab-tables");
}

async function amend(north: App, east: App, visit: Visit): Promise<void> {
  const builder = new Builder(east);
  await builder.start("study_diagnoses");
  const summary = await builder.summarize([["Sum", "cost"]], ["condition"]);
  await builder.sort("condition");
  await summary.getByRole("button", { name: "Preview" }).click();
  await expect(summary.getByRole("group", { name: "Made-up rows" })).toContainText("Asthma");
  await expect(east.disclosure.getByRole("alert")).toContainText("allows only its own queries");
  await east.field("Name of this tab").fill("Cost");
  await visit(east, "collab-refusal");
  await east.button("Draft the amendment").click();
  await expect(main(east).getByRole("group", { name: "Changes" })).toContainText(/SUM\(/i);
  await sign(east, 2);

  await turnTo(north, "to sign");
  await expect(main(north).getByRole("row", { name: /^East/ })).toContainText("Signed");
  await visit(north, "collab-amendment");
  await sign(north, 2);

  await turnTo(east, "in force");
  await east.tab("Cost").click();
  await builder.run();
  await east.expectRows([
    ["Asthma", "24000"],
    ["Diabetes", "16000"],
    ["Migraine", "8000"],
  ]);
}

/** Calls `visit` at each screen. */
export async function collabTour([north, east]: [App, App], machine: Machine, visit: Visit): Promise<void> {
  await draft(north, east, machine, visit);
  await sign(north, 1);
  await turnTo(east, "to sign");
  await expect(main(east).getByRole("region", { name: "What East discloses" })).toContainText(
    "patient, condition, cost.",
  );
  await visit(east, "collab-agreement");
  await sign(east, 1);
  await expect(east.button("study in force")).toBeVisible();

  await askInReport(east, visit);
  await askPrivately(east, visit);
  await amend(north, east, visit);

  await turnTo(north, "in force");
  await view(north, "Audit log");
  await expect(main(north)).toContainText("Verified");
  // The query, its card, the private query and the amendment's: no preview, and nothing unasked.
  await expect(main(north).getByRole("cell", { name: "Run", exact: true })).toHaveCount(4);
  await visit(north, "collab-audit");
}
