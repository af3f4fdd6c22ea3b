import { scan } from "./harness/axe";
import { stop } from "./harness/programs";
import { PASSPHRASE, STAFF_CSV } from "./harness/staff";
import { load } from "./harness/stock";
import { expect, test } from "./harness/test";
import { watch } from "./harness/watch";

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
  const stored = () => page.evaluate(() => JSON.stringify([localStorage, sessionStorage]));
  expect(await stored()).not.toMatch(/secret/i);
  // The control: text planted there is found.
  await page.evaluate(() => localStorage.setItem("planted", "a secret"));
  expect(await stored()).toMatch(/secret/i);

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

test("a lock, asked for or not, clears the screen, and the passphrase brings all the text back", async ({
  app,
  seed,
  page,
}) => {
  const touched = page.waitForRequest("**/api/touch");
  await app.run("SELECT 'abyssal' AS word");
  await touched;
  await app.button("Lock workspace").click();
  await expect(app.button("Unlock")).toBeVisible();
  expect(await page.content()).not.toContain("abyssal");

  await app.unlock("not the passphrase");
  await expect(page.getByRole("main").getByRole("alert")).toContainText(/passphrase/i);
  await app.unlock();
  await expect(app.editor).toContainText("abyssal");
  await expect(app.result).toContainText("No result yet");

  await page.route("**/api/saveDesk", (route) => route.abort());
  await app.editor.click();
  await page.keyboard.insertText(", 'overtaken'");
  await expect(app.statusLine).toContainText("Tabs are not saved");
  await seed.call("lock", {});
  await expect(app.button("Unlock")).toBeVisible();
  expect(await page.content()).not.toContain("overtaken");

  await page.unrouteAll();
  await app.unlock();
  await expect(app.editor).toContainText(/abyssal.*overtaken/);
  await expect(app.statusLine).toContainText("Tabs saved");
});

test("the log is filtered, exported, and verified against its export", async ({ app, seed, machine, page }) => {
  await load(seed, STAFF_CSV, "staff", "local");
  await app.run("SELECT count(*) FROM staff");
  await app.button("Log").click();
  const entries = app.field("Entries").locator("tbody tr");
  await expect(entries.filter({ hasText: "Query" })).toHaveCount(1);
  await scan(page, "log");
  await app.button("Import").click();
  await expect(entries).toHaveText([/staff/]);

  await app.button("Export the log").click();
  const exported = await app.download(app.dialog.getByRole("button", { name: "Export" }));
  await app.field("Earlier export").setInputFiles(machine.file("altered.jsonl", exported.replace("staff", "stuff")));
  await expect(page.getByRole("main").getByRole("alert")).toBeVisible();
  await app.field("Earlier export").setInputFiles(machine.file("log.jsonl", exported));
  await expect(page.getByRole("main").getByRole("status")).toContainText(/export/);
  await expect(page.getByRole("main").getByRole("alert")).toBeHidden();
});

test("the settings change the passphrase and the idle lock, and the recovery key sets another passphrase", async ({
  firstRun: app,
  page,
}) => {
  const recoveryKey = await app.createWorkspace();
  await app.button("Settings").click();
  await app.field("Lock when idle").selectOption("After 4 hours");
  await app.button("Change passphrase").click();
  const change = app.dialog.getByRole("button", { name: "Change passphrase" });
  await app.field("Present passphrase").fill("not the passphrase");
  await app.field("New passphrase").fill("a changed passphrase");
  await app.field("Repeat it").fill("a changed passphrase");
  await change.click();
  await expect(app.dialog.getByRole("alert")).toContainText(/passphrase/i);
  await app.field("Present passphrase").fill(PASSPHRASE);
  await change.click();

  await app.button("Lock workspace").click();
  await app.unlock("a changed passphrase");
  await app.button("Settings").click();
  await expect(app.field("Lock when idle")).toHaveValue("240");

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

test("closing a tab can be undone, and so can folding a part of the sidebar", async ({ app }) => {
  const site = app.sidebar.getByRole("button", { name: /^local/ });
  await app.button("Sites").click();
  await expect(site).toBeHidden();
  await app.button("Sites").click();
  await expect(site).toBeVisible();

  await app.write("SELECT 'kept'");
  await app.tab("Query 1").getByTitle("Close").click();
  await expect(app.editor).toHaveCount(0);
  await app.button("Undo").click();
  await expect(app.editor).toContainText("kept");
});

test("the watch on every test notices a stray request, a breach of policy and an error", async ({
  browser,
  engine,
}) => {
  // A page of its own, or the planted faults would fail this test.
  const page = await browser.newPage();
  const faults = watch(page, () => []);
  await page.goto(engine.url);
  await page.evaluate(() => {
    document.head.append(Object.assign(document.createElement("script"), { text: "0" }));
    void Promise.reject(new Error("planted"));
  });
  for (const fault of [/^request to/, /Content Security Policy/, /planted/])
    await expect.poll(() => faults).toContainEqual(expect.stringMatching(fault));
  await page.close();
});
