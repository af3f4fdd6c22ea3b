import { scan } from "./harness/axe";
import { choose } from "./harness/collabTour";
import { loadWholeNetwork, networkTour } from "./harness/networkTour";
import { expect, test } from "./harness/test";

const SCANNED = ["new", "program", "members", "sources", "question", "coordinator", "questions", "dispute"].map(
  (name) => `network-${name}`,
);

test("a regulator and three banks agree, mend a disputed edge, and put a shortfall in a report", async ({
  app,
  seed,
  machine,
}) => {
  await networkTour(app, seed, machine, async ({ page }, screen) => {
    if (SCANNED.includes(screen)) await scan(page, screen);
  });
});

test("what if runs a program in the clear on the analyst's own network", async ({ app, seed, page }) => {
  await loadWholeNetwork(seed);
  await app.refresh();
  await choose(app, "More for collaborations", "What if");
  await app.field("Table of members").selectOption("books");
  await app.field("Table of edges").selectOption("loans");
  for (const [column, own] of Object.entries({ name: "bank", debtor: "borrower", creditor: "lender" }))
    await app.field(`Column for ${column}`).selectOption(own);
  await app.field("Shock, %").fill("10");
  await app.dialog.getByText("Who is shocked").click();
  await app.field("Shocked members").fill("Cedar");
  await app.field("Iterations").fill("1");
  await app.button("Work it out").click();
  // Cedar owes 158 billion, and has 135 of its own and 13.5 from the others.
  await expect(app.dialog.getByRole("status")).toHaveText("Total shortfall 9,500,000,000");
  await expect(app.dialog.getByRole("row")).toHaveText([/Member/, "Cedar9,500,000,000", /0$/, /0$/]);
  await scan(page, "what-if");
});
