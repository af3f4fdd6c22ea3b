import { scan } from "./harness/axe";
import { choose, collabTour, hospitals, main, sign, turnTo, view } from "./harness/collabTour";
import { stop } from "./harness/programs";
import { ReportPage, saveInto } from "./harness/ReportPage";
import { load } from "./harness/stock";
import { expect, test } from "./harness/test";

const SCANNED = ["new", "terms-table", "agreement", "tables", "refusal", "amendment", "audit"].map(
  (name) => `collab-${name}`,
);

test("two hospitals draft and sign, put an answer in a report, and amend for a query that was refused", async ({
  app,
  seed,
  machine,
}) => {
  await collabTour(await hospitals(app, seed, machine), machine, async ({ page }, screen) => {
    if (SCANNED.includes(screen)) await scan(page, screen);
  });
});

test("an agreement is declined and mended, a report asks before it spends, and a member leaves", async ({
  app,
  seed,
  machine,
}) => {
  const [north, east] = await hospitals(app, seed, machine);
  const cardOf = async ({ seed }: typeof north, member: string) =>
    new TextDecoder().decode(
      await seed.call("writeCard", { member, site: "ours", tables: ["diagnoses"], namesOnly: null, path: null }),
    );
  const terms = await seed.call("termsFromCards", {
    name: "study",
    cards: [await cardOf(north, "North"), await cardOf(east, "East")],
  });
  const table = terms.tables[0]!;
  table.person = "patient";
  table.columns[0]!.sensitivity = "low";
  for (const own of table.contributions)
    Object.assign(own, { rows: 256, updates: "anytime", budget: { epsilon: 2, delta: 1e-6, renewed: "never" } });
  const rule = { kind: "private" as const, epsilon: 1, delta: 1e-9, groups: 1, rows: 1, clamps: {} };
  const sql = "SELECT COUNT(*) AS people FROM diagnoses";
  terms.queries.push({ name: "people", sql, recipients: ["North"], rule, parameters: [], bounds: {}, join_rows: null });
  await seed.call("draftAgreement", { terms, collaboration: null });

  await turnTo(north, "to sign");
  await north.button("More for this collaboration").click();
  const file = await saveInto(machine.folder, north.page.getByRole("menuitem", { name: "Export the agreement" }));
  await east.page.bringToFront();
  await choose(east, "More for collaborations", "Open an agreement file");
  await east.field("Agreement file").setInputFiles(file);
  await expect(main(east).getByRole("alert")).toContainText("understates diagnoses.patient");
  await expect(east.button("Sign version 1")).toBeDisabled();
  await east.button("Decline").click();
  await east.field("Reason").fill("Patients are high.");
  await east.dialog.getByRole("button", { name: "Decline" }).click();
  await expect(main(east)).toContainText("Declined version 1");

  await turnTo(north, "to sign");
  await expect(main(north).getByRole("row", { name: /^East/ })).toContainText("Declined Patients are high.");
  await north.button("Amend").click();
  await north.dialog.getByRole("button", { name: "diagnoses" }).click();
  await north.field("Sensitivity of patient").getByRole("radio", { name: "High" }).click();
  await north.button("Draft the amendment").click();
  await sign(north, 2);
  await turnTo(east, "to sign");
  await sign(east, 2);
  await load(east.seed, "patient,condition,cost,room\n2000,Asthma,100,Room 1\n", "diagnoses");
  await view(east, "Tables");
  await east.button("Publish new rows").click();
  await east.button("Publish").click();
  await expect(main(east).getByRole("row", { name: /^East/ })).toContainText("2 ·");

  await turnTo(north, "in force");
  const report = new ReportPage(north);
  const chart = { kind: "number" as const, values: ["people"] };
  await seed.report("Joint", [
    { title: "People", place: [0, 0, 6, 6], query: sql.replace("diagnoses", "study_diagnoses"), chart },
  ]);
  await report.open("Joint");
  await report.cardAction("People", "Chart settings");
  await expect(north.dialog).toContainText("Choosing a chart takes a run");
  await north.button("Cancel").click();
  await north.button("Run").click();
  await expect(north.dialog).toContainText("which leaves ε 1");
  await north.button("Cancel").click();
  await north.button("Export").click();
  await expect(north.dialog).toContainText("which leaves ε 1");
  await north.dialog.getByRole("button", { name: "Run" }).click();
  const faults: string[] = [];
  const exported = await report.openOffline(await saveInto(machine.folder, north.button("HTML")), faults);
  await expect(exported.getByRole("definition").first()).toHaveText(/^\d+ ± \d+$/);
  expect(faults).toEqual([]);
  await exported.context().close();
  await north.button("Close").click();

  await turnTo(east, "in force");
  await choose(east, "More for this collaboration", "Withdraw");
  await east.button("Withdraw").click();
  await expect(main(east)).toContainText("You have withdrawn.");
  await choose(east, "More for this collaboration", "Forget");
  await east.button("Forget").click();
  await expect(east.sidebar).toContainText("No collaborations yet.");
  await stop(east.worker.child);
  await turnTo(north, "stopped");
  await north.button("Send").click();
  await expect(main(north).getByRole("alert")).toContainText("East");
});
