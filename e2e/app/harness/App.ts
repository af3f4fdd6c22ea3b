import { expect, type Locator, type Page } from "@playwright/test";
import { readFileSync } from "node:fs";
import { PASSPHRASE } from "./staff";

/** The app, driven as an analyst drives it. */
export class App {
  readonly editor: Locator;
  readonly disclosure: Locator;
  readonly result: Locator;
  readonly summary: Locator;
  readonly grid: Locator;
  readonly dialog: Locator;
  readonly sidebar: Locator;
  readonly statusLine: Locator;
  /** Of the chart or report in view, not the workspace's. */
  readonly settings: Locator;

  constructor(readonly page: Page) {
    this.editor = page.locator(".monaco-editor .view-lines");
    this.disclosure = page.getByRole("region", { name: "Disclosure" });
    this.result = page.getByRole("region", { name: "Result" });
    this.summary = this.result.locator("header").getByRole("status");
    this.grid = page.getByRole("grid");
    this.dialog = page.getByRole("dialog");
    this.sidebar = page.getByRole("navigation", { name: "Workspace" });
    this.statusLine = page.getByRole("contentinfo");
    this.settings = page.getByRole("main").getByRole("button", { name: "Settings", exact: true });
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  field(label: string): Locator {
    return this.page.getByLabel(label, { exact: true });
  }

  tab(name: string): Locator {
    return this.page.getByRole("tab", { name, exact: true });
  }

  /** Returns the recovery key. */
  async createWorkspace(): Promise<string> {
    await this.field("Passphrase").fill(PASSPHRASE);
    await this.field("Repeat it").fill(PASSPHRASE);
    await this.button("Create workspace").click();
    const recoveryKey = await this.field("recovery key").innerText();
    await this.field("I have saved the recovery key").check();
    await this.button("Continue").click();
    await expect(this.sidebar).toBeVisible();
    return recoveryKey;
  }

  async unlock(passphrase: string = PASSPHRASE): Promise<void> {
    await this.field("Passphrase").fill(passphrase);
    await this.button("Unlock").click();
  }

  /** Shows what was changed behind the app's back, as coming back to its window does. */
  async refresh(): Promise<void> {
    await this.page.evaluate(() => dispatchEvent(new Event("focus")));
  }

  /** Drops files, given as text by name. */
  async drop(files: Record<string, string>): Promise<void> {
    const dataTransfer = await this.page.evaluateHandle((files) => {
      const transfer = new DataTransfer();
      for (const [name, text] of Object.entries(files)) transfer.items.add(new File([text], name));
      return transfer;
    }, files);
    await this.page.locator("main").dispatchEvent("drop", { dataTransfer });
  }

  async chooseFiles(...files: string[]): Promise<void> {
    await this.button("Import files").click();
    await this.field("Files to import").setInputFiles(files);
  }

  /** Imports with what the wizard suggests. */
  async importFile(file: string, site?: string): Promise<void> {
    await this.chooseFiles(file);
    if (site) await this.dialog.getByRole("combobox", { name: "Site" }).selectOption(site);
    await this.button("Encrypt and import").click();
    await this.button("Done").click();
  }

  /** The workspace's identity, from where sites are added. */
  async identity(): Promise<string> {
    await this.button("Add a site").click();
    const identity = await this.dialog.getByLabel("identity", { exact: true }).innerText();
    await this.button("Cancel").click();
    return identity;
  }

  async addSimulatedSite(name: string, url: string): Promise<void> {
    await this.button("Add a site").click();
    await this.field("Name").fill(name);
    await this.field("Worker URL").fill(url);
    await this.dialog.getByText("Attestation policy").click();
    await this.field("Allow a simulated enclave").check();
    await this.button("Add and verify").click();
    await expect(this.page.getByText("Accepted", { exact: true })).toBeVisible();
  }

  /** Puts the text in a new tab. It is pasted, so that the editor adds no brackets or indentation. */
  async write(sql: string): Promise<void> {
    await this.button("New query").click();
    await expect(this.page.getByRole("textbox", { name: /SQL editor/ })).toBeFocused();
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), sql);
    await this.page.keyboard.press("ControlOrMeta+V");
    await expect(this.button("Run")).toBeEnabled();
  }

  async run(sql: string): Promise<void> {
    await this.write(sql);
    await this.button("Run").click();
    await expect(this.summary).toHaveText(/rows? in|Failed/);
    await expect(this.result.getByRole("alert")).toHaveText([]);
  }

  /** Rows and columns count from 1. */
  cell(row: number, column: number): Locator {
    return this.grid.locator(`[aria-rowindex="${row + 1}"] [aria-colindex="${column + 1}"]`);
  }

  async expectRows(rows: string[][]): Promise<void> {
    await expect(this.grid.getByRole("gridcell")).toHaveText(rows.flat());
    await expect(this.grid).toHaveAttribute("aria-rowcount", String(rows.length + 1));
  }

  /** The text of the file that `start` downloads. */
  async download(start: Locator): Promise<string> {
    const [download] = await Promise.all([this.page.waitForEvent("download"), start.click()]);
    return readFileSync(await download.path(), "utf8");
  }

  async exportAs(format: string): Promise<string> {
    await this.button("Export").click();
    return this.download(this.page.getByRole("menuitem", { name: format }));
  }

  /** All of the result's rows as lines of CSV, without the headings. */
  async rows(): Promise<string[]> {
    return (await this.exportAs("CSV for programs")).trimEnd().split(/\r?\n/).slice(1);
  }

  async loadSample(): Promise<void> {
    await this.button(/^Load sample data/).click();
    await expect(this.button("Columns of visits")).toBeVisible();
  }

  clipboard(): Promise<string> {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }
}
