// A regulator and three banks, from their cards to a figure in a report. Two of the banks have no window.
import { expect } from "@playwright/test";
import { App } from "./App";
import { Builder } from "./Builder";
import { choose, main, sign, turnTo, view, type Visit } from "./collabTour";
import type { Machine } from "./Machine";
import { ReportPage, saveInto } from "./ReportPage";
import { Seed } from "./Seed";
import { PASSPHRASE } from "./staff";
import { addSite, finish, identityOf, load } from "./stock";

type Bank = { name: string; seed: Seed };
type Network = { regulator: App; alder: App & Bank; others: Bank[]; machine: Machine; visit: Visit };

const BILLION = 1e9;

/** Each bank's outside assets and debts, and who owes whom, in billions. */
const BOOKS = { Alder: [300, 250], Birch: [200, 190], Cedar: [150, 140] };
const LOANS = [
  ["Alder", "Birch", 33.6],
  ["Birch", "Alder", 2.1],
  ["Cedar", "Alder", 18],
  ["Birch", "Cedar", 9],
  ["Alder", "Cedar", 4.5],
] as const;

type Loan = (typeof LOANS)[number];

const loansCsv = (loans: readonly Loan[]) =>
  `borrower,lender,amount\n${loans.map(([from, to, amount]) => `${from},${to},${Math.round(amount * BILLION)}\n`).join("")}`;

const booksCsv = (books: [string, number[]][]) =>
  `bank,assets,debts\n${books.map(([name, own]) => `${name},${own.map((amount) => amount * BILLION).join()}\n`).join("")}`;

/** Alder's table leaves this one out at first. */
const FORGOTTEN = LOANS[4];

async function addWorker(seed: Seed, machine: Machine): Promise<void> {
  const { url } = await machine.startOrdinaryWorker(await identityOf(seed));
  await addSite(seed, "ours", url, { allowSimulated: false });
}

async function gather(regulator: App, seed: Seed, machine: Machine, visit: Visit): Promise<Network> {
  async function open([name, books]: [string, number[]]) {
    const engine = await machine.startEngine(name);
    const seed = new Seed(engine);
    await seed.call("createWorkspace", { passphrase: PASSPHRASE });
    await addWorker(seed, machine);
    const loans = LOANS.filter((loan) => loan.some((own) => own === name) && (name !== "Alder" || loan !== FORGOTTEN));
    await load(seed, booksCsv([[name, books]]), "books", "local");
    await load(seed, loansCsv(loans), "loans", "local");
    return { name, seed, url: engine.url };
  }
  // One at a time, since the machine names a worker's folder by how many have started.
  const banks = [];
  for (const own of Object.entries(BOOKS)) banks.push(await open(own));
  await addWorker(seed, machine);
  const [first, ...others] = banks;
  const alder = Object.assign(new App(await regulator.page.context().newPage()), first!);
  await Promise.all([regulator.refresh(), alder.page.goto(alder.url)]);
  return { regulator, alder, others, machine, visit };
}

async function gatherCards({ regulator, alder, others, machine, visit }: Network): Promise<void> {
  await choose(alder, "More for collaborations", "My card");
  await alder.field("Your name").fill("Alder");
  for (const name of [/^books/, /^loans/, /^Names only/]) await alder.dialog.getByRole("checkbox", { name }).check();
  await visit(alder, "network-card");
  const cards = [await saveInto(machine.folder, alder.button("Save the card"))];
  for (const { name, seed } of others) {
    const offer = { member: name, site: "ours", tables: ["books", "loans"], namesOnly: true, path: null };
    cards.push(machine.file(`${name}.hadal-card`, await seed.call("writeCard", offer)));
  }

  await regulator.page.bringToFront();
  await regulator.button("New collaboration").click();
  await regulator.field("Name of the collaboration").fill("study");
  await regulator.dialog.getByRole("radio", { name: /^A network/ }).click();
  await regulator.field("Your name").fill("Regulator");
  await regulator.field("Card files").setInputFiles(cards);
  await expect(regulator.dialog).toContainText(/You will coordinate.*Cedar\s*offers books, loans/);
  await visit(regulator, "network-new");
  await regulator.button("Write the terms").click();
}

async function draft({ regulator, visit }: Network): Promise<void> {
  const preview = regulator.page.getByRole("region", { name: "Preview of the terms" });
  const part = (name: string) => regulator.field("Parts of the terms").getByRole("button", { name }).click();
  // The preview is dimmed until it has caught up.
  async function visitSettled(screen: string): Promise<void> {
    await expect(preview).toHaveAttribute("aria-busy", "false");
    await visit(regulator, screen);
  }

  await expect(preview).toContainText("shortfall is within ±");
  await regulator.field("Program").selectOption("outbreak");
  await expect(preview).toContainText("infected is within ±");
  await expect(regulator.field("Least share outside the network")).toBeHidden();
  await regulator.field("Program").selectOption("eisenberg-noe");
  await regulator.field("Iterations").fill("2");
  await regulator.field("Total ε").fill("3");
  await expect(preview).toContainText(/shortfall is the total .* after 2 iterations/);
  await expect(preview.getByText(/^A run takes about .* MB/)).toBeInViewport();
  await visitSettled("network-program");

  await part("Members");
  await regulator.field("Most members that may collude").fill("1");
  await expect(regulator.dialog).toContainText("split among 2 members");
  await visitSettled("network-members");

  await part("Their tables 3 to do");
  await regulator.field("Column for debtor").selectOption("borrower");
  await regulator.field("Column for creditor").selectOption("lender");
  await visitSettled("network-sources");
  await regulator.button("Use for every member").click();
  await expect(regulator.dialog.getByText("All found")).toHaveCount(3);

  await part("shortfall");
  await regulator.field("ε for each run").fill("1");
  await expect(preview).toContainText("The budget pays for 3 runs.");
  await visitSettled("network-question");
  await regulator.button("Edit as text").click();
  await expect(regulator.field("Terms as text")).toHaveValue(/collusion = 1/);
  await regulator.button("Draft the agreement").click();
}

async function agree({ regulator, alder, others, visit }: Network): Promise<void> {
  await sign(regulator, 1);
  await view(regulator, "Network");
  await expect(main(regulator)).toContainText("You coordinate, and supply no data");
  await visit(regulator, "network-coordinator");
  for (const { seed } of others) {
    await seed.call("syncCollaborations", { collaboration: null });
    const { id, agreements } = (await seed.call("collaborations", {}))[0]!;
    await finish(seed, await seed.call("startSigning", { collaboration: id, agreement: agreements[0]!.digest }));
  }

  await turnTo(alder, "to sign");
  await expect(alder.button("See your neighbourhood")).toBeVisible();
  await visit(alder, "network-agreement");
  await alder.button("See your neighbourhood").click();
  const drawing = main(alder).getByRole("img", { name: "Alder and its 2 neighbours" });
  await expect(drawing.locator(".edge")).toHaveText(["33.6B", "2.1B", "18B"]);
  await view(alder, "Agreement");
  await sign(alder, 1);
}

async function dispute({ regulator, alder, others, visit }: Network): Promise<void> {
  await turnTo(regulator, "in force");
  await view(regulator, "Questions");
  await regulator.field("Shock, %").fill("90");
  await visit(regulator, "network-questions");
  await regulator.button("Open to run").click();
  await expect(regulator.disclosure).toContainText(/It spends ε 1 .*A run takes about/);
  await expect(regulator.statusLine).toContainText("are on one host");
  await regulator.button("Run").click();
  await expect(regulator.result.getByRole("alert")).toContainText(/edge/);
  await expect(regulator.result).not.toContainText(/Alder|Cedar/);
  await visit(regulator, "network-stopped");

  await turnTo(alder, "disputed");
  await view(alder, "Network");
  await expect(main(alder)).toContainText("you and Cedar state the edges between you differently");
  await expect(main(alder).getByRole("img", { name: /1 disputed/ })).toBeVisible();
  await main(alder).getByText("As a table").click();
  await expect(main(alder).getByRole("row", { name: "Cedar disputed 0 18,000,000,000" })).toBeVisible();
  await visit(alder, "network-dispute");

  await load(alder.seed, loansCsv([FORGOTTEN]), "loans");
  await alder.button("Publish my tables").click();
  await alder.button("Publish").click();
  await expect(main(alder).getByRole("row", { name: "Cedar 4,500,000,000 18,000,000,000" })).toBeVisible();
  await expect(main(alder).getByRole("row", { name: /^Alder/ })).toContainText(/2 ·.*ε 0 of 3 spent/);
  await expect(main(alder)).toContainText("Runs wait for Birch and Cedar to publish too");
  await alder.button("Dismiss this outcome").click();
  for (const { seed } of others)
    await finish(seed, await seed.call("startPublishing", { collaboration: "study", table: "network" }));
  await main(alder).getByRole("button", { name: "Sync" }).click();
  await expect(main(alder)).not.toContainText("Runs wait for");
  await main(alder).getByText("As a table").click();
  await visit(alder, "network");
}

async function report({ regulator, visit }: Network): Promise<void> {
  const [builder, page] = [new Builder(regulator), new ReportPage(regulator)];
  const figure = /^\d{3},\d{3},000,000 ± \d+,\d{3},000,000$/;
  await regulator.page.bringToFront();
  // At every frame, since so small a run can pass between two looks of a locator.
  const progress = regulator.page.waitForFunction(() =>
    /^(Comparing|Setting up|Iteration \d of 2|Adding up)/.test(
      document.querySelector("[role=progressbar]")?.ariaLabel ?? "",
    ),
  );
  await Promise.all([progress, regulator.button("Run").click()]);
  await visit(regulator, "network-progress");
  await expect(regulator.result.getByRole("definition")).toHaveText(figure);
  await visit(regulator, "network-answer");
  const answer = await regulator.result.getByRole("definition").innerText();

  await builder.save("Shortfall");
  await builder.addToReport();
  await regulator.button("Add").click();
  await page.run();
  await expect(page.card("Shortfall").getByRole("definition")).toHaveText(answer);
  await visit(regulator, "network-report");
  await page.cardAction("Shortfall", "Receipt");
  await expect(regulator.dialog).toContainText("By the workers of Alder, Birch, Cedar and Regulator");
  await visit(regulator, "network-receipt");
  await regulator.button("Close").click();

  await regulator.field("Shock").fill("50");
  await regulator.button("Run").click();
  await expect(regulator.dialog).toContainText(/which leaves ε 1 .*A run takes about/);
  await visit(regulator, "network-consent");
  await regulator.button("Cancel").click();
}

/** Calls `visit` at each screen. */
export async function networkTour(app: App, seed: Seed, machine: Machine, visit: Visit): Promise<void> {
  const network = await gather(app, seed, machine, visit);
  for (const stage of [gatherCards, draft, agree, dispute, report]) await stage(network);
}

/** The same network, held whole by one analyst. */
export async function loadWholeNetwork(seed: Seed): Promise<void> {
  await load(seed, booksCsv(Object.entries(BOOKS)), "books", "local");
  await load(seed, loansCsv(LOANS), "loans", "local");
}
