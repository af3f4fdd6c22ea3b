import { expect, type Locator, type Page } from "@playwright/test";
import type { App } from "./App";

type StepKind = "Join" | "Custom column" | "Filter" | "Summarize" | "Columns" | "Sort" | "Limit" | "Append";

const exactly = (text: string) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");

/** The builder, driven by clicks. A method that adds a step adds it at the end, and returns its card. */
export class Builder {
  readonly page: Page;
  readonly steps: Locator;
  readonly sql: Locator;

  constructor(readonly app: App) {
    this.page = app.page;
    this.steps = this.page.getByRole("region", { name: "Steps" });
    this.sql = this.page.getByRole("region", { name: "Generated SQL" });
  }

  /** Steps count from 1. */
  step(number: number): Locator {
    return this.steps.locator(":scope > * > [role=group][aria-label^=Step]").nth(number - 1);
  }

  /** Chooses from the list that is open. */
  async choose(name: string): Promise<void> {
    const list = this.page.getByRole("dialog").last();
    await list.getByRole("combobox").fill(name);
    await list
      .getByRole("option", { name: new RegExp(`^(Sensitivity \\w+ )?${exactly(name)}( |$)`) })
      .first()
      .click();
    await this.settle();
  }

  /** Until the steps show the outline of the last edit. */
  async settle(): Promise<void> {
    await expect(this.steps).toHaveAttribute("aria-busy", "false");
  }

  /** In a new tab, from a table or a saved query. */
  async start(source: string): Promise<void> {
    await this.app.button("Build a new query").click();
    await this.choose(source);
  }

  async add(kind: StepKind): Promise<Locator> {
    await this.settle();
    const cards = await this.steps.locator(":scope > * > [role=group][aria-label^=Step]").count();
    await this.steps.getByRole("group", { name: "Add a step" }).getByRole("button", { name: kind }).click();
    return this.step(cards + 1);
  }

  /** `how` is as the step words it, such as "Inner join". `on` is for keys that the policies do not suggest. */
  async join(source: string, how?: string, on?: [left: string, right: string]): Promise<Locator> {
    const step = await this.add("Join");
    await this.choose(source);
    await expect(step.getByRole("button", { name: `Source: ${source}` })).toBeVisible();
    if (how) await step.getByLabel("Kind of join").selectOption({ label: how });
    if (on) {
      await step.getByRole("button", { name: "Add a condition" }).click();
      for (const column of on) await this.choose(column);
    }
    return step;
  }

  async custom(name: string, formula: string): Promise<Locator> {
    const step = await this.add("Custom column");
    await expect(step.getByRole("textbox", { name: "Formula" })).toBeFocused();
    await this.page.keyboard.insertText(formula);
    await this.rename(step.getByLabel("Name of the column"), name);
    return step;
  }

  async rename(field: Locator, name: string): Promise<void> {
    await field.fill(name);
    await field.press("Enter");
  }

  /** `test` is as the step words it, such as "is greater than". Returns the condition's row, not the card. */
  async filter(column: string, test: string, ...values: string[]): Promise<Locator> {
    return this.condition(await this.add("Filter"), column, test, ...values);
  }

  /** Fills in a condition whose list of columns is open. */
  async condition(within: Locator, column: string, test: string, ...values: string[]): Promise<Locator> {
    await this.choose(column);
    const row = within.getByRole("group", { name: `Condition on ${column}`, exact: true }).last();
    await row.getByLabel("Test").selectOption({ label: test });
    const list = row.getByRole("button", { name: /^Values:/ });
    if (values.length > 0 && (await list.isVisible())) {
      await list.click();
      for (const value of values) await this.choose(value);
      await this.page.keyboard.press("Escape");
    } else {
      for (const [at, value] of values.entries()) await row.locator("input").nth(at).fill(value);
    }
    return row;
  }

  /** Makes a condition's value a parameter, or both ends of a range of dates one. */
  async parameter(
    condition: Locator,
    name: string,
    kind: "A parameter" | "A date range parameter" = "A parameter",
  ): Promise<void> {
    await this.menu(condition.getByRole("button", { name: "Compare with" }).first(), kind);
    await this.rename(condition.getByLabel(/^Name of the (range )?parameter/), name);
  }

  /** Such as `[["Count"], ["Sum", "cost"]]` by `["department", ["visit_date", "year"]]`. Dates go by month otherwise. */
  async summarize(
    measures: [total: string, column?: string][],
    groups: (string | [column: string, grouping: string])[] = [],
  ): Promise<Locator> {
    const step = await this.add("Summarize");
    if (measures.length === 0) await this.page.keyboard.press("Escape");
    for (const [at, [total, column]] of measures.entries()) {
      if (at > 0) await step.getByRole("button", { name: "Add a measure" }).click();
      await this.choose(total);
      if (column) await this.choose(column);
    }
    for (const group of groups) {
      const [column, grouping] = typeof group === "string" ? [group] : group;
      await step.getByRole("button", { name: "Group by" }).click();
      await this.choose(column);
      if (grouping) await step.getByLabel("Grouping").last().selectOption({ label: grouping });
    }
    return step;
  }

  async sort(column: string, order: "ascending" | "descending" = "ascending"): Promise<Locator> {
    const step = await this.add("Sort");
    await this.choose(column);
    await step.getByLabel("Order", { exact: true }).selectOption({ label: order });
    return step;
  }

  async limit(rows: number): Promise<Locator> {
    const step = await this.add("Limit");
    await step.getByLabel("Rows to keep").fill(String(rows));
    return step;
  }

  async menu(button: Locator, item: string): Promise<void> {
    await button.click();
    await this.page.getByRole("menu").getByText(item, { exact: true }).click();
  }

  async remove(step: Locator): Promise<void> {
    await this.menu(step.getByRole("button", { name: "Move or remove this step" }).last(), "Remove this step");
  }

  async run(): Promise<void> {
    await Promise.all([this.page.waitForRequest("**/api/startQuery"), this.app.button("Run").click()]);
    await expect(this.app.summary).toHaveText(/rows? in|Failed/);
    await expect(this.app.result.getByRole("alert")).toHaveText([]);
  }

  /** Shows the result as the chart that is chosen for it. */
  async chart(): Promise<void> {
    await Promise.all([this.page.waitForResponse("**/api/draw"), this.app.button("Chart").click()]);
    await expect(this.app.result.locator("[aria-busy=true]")).toHaveCount(0);
  }

  /** The first save of the tab in front, be it a builder's or SQL. */
  async save(name: string, folder = ""): Promise<void> {
    await this.app.button("Save").click();
    await this.app.field("Name").fill(name);
    await this.app.field("Folder").fill(folder);
    await this.app.dialog.getByRole("button", { name: "Save" }).click();
    await expect(this.app.button("Saved")).toBeVisible();
  }

  /** Opens the dialog. */
  async addToReport(): Promise<void> {
    await this.menu(this.app.button("More for this query"), "Add to report");
  }
}
