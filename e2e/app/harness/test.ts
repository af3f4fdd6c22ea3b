import { test as base, expect } from "@playwright/test";
import { App } from "./App";
import { Machine } from "./Machine";
import type { Server } from "./programs";
import { Seed } from "./Seed";
import { PASSPHRASE } from "./staff";

type Fixtures = {
  machine: Machine;
  engine: Server;
  seed: Seed;
  /** Checks that no request leaves the engine's origin, and that the page throws nothing. */
  watch: void;
  /** The app on its first run. */
  firstRun: App;
  /** The app with an empty, unlocked workspace. */
  app: App;
};

export const test = base.extend<Fixtures>({
  permissions: ["clipboard-read", "clipboard-write"],

  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  async machine({}, use) {
    const machine = new Machine();
    await use(machine);
    await machine.close();
  },

  async engine({ machine }, use) {
    await use(await machine.startEngine());
  },

  async seed({ engine }, use) {
    await use(new Seed(engine));
  },

  watch: [
    async ({ page, context, machine, engine }, use) => {
      const faults: string[] = [];
      context.on("request", (request) => {
        const { origin, protocol } = new URL(request.url());
        const isInside = protocol === "data:" || machine.origins().includes(origin);
        if (!isInside) faults.push(`request to ${request.url()}`);
      });
      // Monaco loads parts of itself late, and throws if a test has killed the engine that serves them.
      page.on("pageerror", (error) => engine.child.killed || faults.push(error.stack || error.message));
      page.on(
        "console",
        (message) => message.text().includes("Content Security Policy") && faults.push(message.text()),
      );

      await use();
      expect(faults).toEqual([]);
    },
    { auto: true },
  ],

  async firstRun({ page, engine }, use) {
    await page.goto(engine.url);
    await use(new App(page));
  },

  async app({ page, engine, seed }, use) {
    await seed.call("createWorkspace", { passphrase: PASSPHRASE });
    await page.goto(engine.url);
    const app = new App(page);
    await app.sidebar.waitFor();
    await use(app);
  },
});

export { expect };
