import { stop } from "./harness/programs";
import { expect, test } from "./harness/test";

test("tabs and unsaved text survive a killed engine, and are never in the browser's storage", async ({
  app,
  engine,
  machine,
  page,
}) => {
  await app.write("SELECT 'first secret'");
  await app.write("SELECT 'second secret, unfinish");
  await app.field("Name of this tab").fill("Secret draft");
  await expect(app.statusLine).toContainText("Tabs saved");
  expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]))).not.toMatch(/secret/i);

  await stop(engine.child, "SIGKILL");
  await page.goto((await machine.startEngine()).url);
  await app.unlock();
  await expect(app.tab("Secret draft")).toHaveAttribute("aria-selected", "true");
  await expect(app.editor).toContainText("second secret, unfinish");
  await app.tab("Query 1").click();
  await expect(app.editor).toContainText("first secret");
});

test("text that cannot be saved is flagged", async ({ app, engine }) => {
  await stop(engine.child, "SIGKILL");
  await app.write("SELECT 1");
  await expect(app.statusLine.getByRole("alert")).toContainText("Tabs are not saved");
});

test("locking clears the screen, and only the passphrase brings the tabs back", async ({ app, page }) => {
  await app.run("SELECT 'abyssal' AS word");
  await app.button("Lock workspace").click();
  await expect(app.button("Unlock")).toBeVisible();
  expect(await page.content()).not.toContain("abyssal");

  await app.unlock("not the passphrase");
  await expect(page.getByRole("main").getByRole("alert")).toContainText(/passphrase/i);
  await app.unlock();
  await expect(app.editor).toContainText("abyssal");
  await expect(app.result).toContainText("No result yet");
});

test("a lock from elsewhere leads to the unlock screen", async ({ app, context, engine }) => {
  const other = await context.newPage();
  await other.goto(engine.url);
  await other.getByRole("button", { name: "Lock workspace" }).click();
  await expect(other.getByRole("button", { name: "Unlock" })).toBeVisible();
  await other.close();

  await app.page.keyboard.press("ControlOrMeta+K");
  await app.page.keyboard.type("history\n");
  await expect(app.button("Unlock")).toBeVisible();
});

test("the recovery key sets a new passphrase", async ({ firstRun: app, page }) => {
  const recoveryKey = await app.createWorkspace();
  await app.button("Lock workspace").click();
  await app.button("Use the recovery key").click();
  await app.field("Recovery key").fill(recoveryKey);
  await app.field("New passphrase").fill("a new passphrase");
  await app.field("Repeat it").fill("a new passphrose");
  await app.button("Set passphrase and unlock").click();
  await expect(page.getByRole("main").getByRole("alert")).toContainText("differ");
  await app.field("Repeat it").fill("a new passphrase");
  await app.button("Set passphrase and unlock").click();

  await app.button("Lock workspace").click();
  await app.unlock("a new passphrase");
  await expect(app.sidebar).toBeVisible();
});

test("the history finds a past query, reopens it, and can be cleared", async ({ app, page }) => {
  await app.run("SELECT 'older'");
  await app.run("SELECT 'newer'");
  await app.button("History").click();
  const entries = page.getByRole("list", { name: "Past queries" }).getByRole("button");
  await expect(entries).toHaveText([/newer.*1 row/, /older/]);

  await app.field("Search the history").fill("OLDER");
  await entries.click();
  await expect(app.editor).toContainText("older");

  await app.button("History").click();
  await app.button("Clear history").click();
  await app.dialog.getByRole("button", { name: "Clear history" }).click();
  await expect(page.getByText("No queries yet")).toBeVisible();
});

test("closing a tab can be undone", async ({ app }) => {
  await app.write("SELECT 'kept'");
  await app.tab("Query 1").getByTitle("Close").click();
  await expect(app.editor).toHaveCount(0);
  await app.button("Undo").click();
  await expect(app.editor).toContainText("kept");
});
