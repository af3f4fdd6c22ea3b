import { expect, type Locator } from "@playwright/test";
import type { App } from "./App";

/** A table's own page, and the dialogs that it leads to. */
export class TablePage {
  /** What the latest piece of work did. */
  readonly outcome: Locator;

  constructor(private readonly app: App) {
    this.outcome = app.page.locator(".task-ending");
  }

  async open(table: string): Promise<void> {
    await this.app.sidebar.getByRole("button", { name: new RegExp(`^${table} `) }).click();
    await expect(this.app.page.getByRole("heading", { level: 1 })).toHaveText(table);
  }

  async manage(item: string): Promise<void> {
    await this.app.button("Manage").click();
    await this.app.page.getByRole("menuitem", { name: item, exact: true }).click();
  }

  /** Presses the dialog's button, and waits for the dialog to close. */
  async confirm(label: string): Promise<void> {
    await this.app.dialog.getByRole("button", { name: label, exact: true }).click();
    await expect(this.app.dialog).toBeHidden();
  }

  /** Presses the dialog's button, and returns the path of the file that it saves. */
  async save(label: string, folder: string): Promise<string> {
    const [download] = await Promise.all([this.app.page.waitForEvent("download"), this.confirm(label)]);
    const file = `${folder}/${download.suggestedFilename()}`;
    await download.saveAs(file);
    return file;
  }
}
