import { expect, type Locator, type Page } from "@playwright/test";
import { extractText } from "unpdf";
import type { App } from "./App";

/** Each row of a figure's table, with its headings and totals. */
export const rowsOf = (within: Locator): Promise<string[][]> =>
  within.getByRole("row").evaluateAll((rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent)));

/** The text of each printed page. */
export async function printed(page: Page): Promise<string[]> {
  return (await extractText(new Uint8Array(await page.pdf({ format: "A4" })))).text;
}

/** Clicks, and returns where the downloaded file now is, under its own name. */
export async function saveInto(folder: string, start: Locator): Promise<string> {
  const [download] = await Promise.all([start.page().waitForEvent("download"), start.click()]);
  const file = `${folder}/${download.suggestedFilename()}`;
  await download.saveAs(file);
  return file;
}

/** A report's tab, driven as an analyst drives it. */
export class ReportPage {
  readonly page: Page;

  constructor(readonly app: App) {
    this.page = app.page;
  }

  /** The app looks again for reports when its window comes to the front. */
  async open(name: string): Promise<void> {
    await this.page.evaluate(() => dispatchEvent(new Event("focus")));
    await this.app.sidebar.getByRole("region", { name: "Reports" }).getByRole("button", { name, exact: true }).click();
    await expect(this.page.getByRole("heading", { name, exact: true, level: 1 })).toBeVisible();
  }

  card(title: string): Locator {
    return this.page.getByRole("article", { name: title, exact: true });
  }

  async cardAction(title: string, action: string): Promise<void> {
    await this.card(title).getByRole("button", { name: "Card actions" }).click();
    await this.page.getByRole("menuitem", { name: action }).click();
  }

  async action(action: string): Promise<void> {
    await this.app.button("Report actions").click();
    await this.page.getByRole("menuitem", { name: action }).click();
  }

  async run(): Promise<void> {
    await Promise.all([this.page.waitForRequest("**/api/runCard"), this.app.button("Run").click()]);
    await expect(this.app.button("Run")).toBeVisible();
  }

  async choose(parameter: string, value: string): Promise<void> {
    await this.page.getByRole("button", { name: `${parameter}:` }).click();
    await this.page.getByRole("option", { name: value, exact: true }).click();
  }

  async chooseColumn(trigger: string, path: string): Promise<void> {
    await this.app.button(trigger).click();
    await this.page.getByRole("combobox", { name: "Search columns" }).fill(path);
    await this.page.getByRole("option", { name: path }).click();
  }

  async saveSettings(): Promise<void> {
    await this.app.button("Save").click();
    await expect(this.app.dialog).toBeHidden();
  }

  async preview(): Promise<void> {
    await this.app.button("Export").click();
    await expect(this.app.button("HTML")).toBeVisible();
  }

  /** Opens a file in a browser that has no network. Any request or error goes into `faults`. */
  async openOffline(file: string, faults: string[]): Promise<Page> {
    const context = await this.page.context().browser()!.newContext({ offline: true });
    // After a worker's last test, the browser may close first.
    this.page.once("close", () => void context.close().catch(() => {}));
    const page = await context.newPage();
    page.on("request", (request) => request.isNavigationRequest() || faults.push(request.url()));
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => faults.push(message.text()));
    await page.goto(`file://${file}`);
    return page;
  }
}
