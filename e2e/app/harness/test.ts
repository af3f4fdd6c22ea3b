import { test as base, expect } from "@playwright/test";
import { App } from "./App";
import { Machine } from "./Machine";
import type { Server } from "./programs";
import { Seed } from "./Seed";
import { PASSPHRASE } from "./staff";
import { watch } from "./watch";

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
    async ({ page, machine, engine }, use) => {
      // Monaco loads parts of itself late, and throws if a test has killed the engine that serves them.
      const mayThrow = () => engine.child.killed;
      const faults = watch(page, () => machine.origins(), mayThrow);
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
