import { defineConfig } from "@playwright/test";
import { chromiumOptions } from "./e2e/app/harness/chromium";

export default defineConfig({
  // Generous, since a quick build on a busy machine is slow. No test asserts how long something takes.
  timeout: 240_000,
  expect: { timeout: 60_000 },
  workers: 2,
  forbidOnly: true,
  reporter: "list",
  use: {
    viewport: { width: 1360, height: 860 },
    actionTimeout: 60_000,
    screenshot: "only-on-failure",
    // Without a GPU, spinners take processor time from the engine that they wait for.
    contextOptions: { reducedMotion: "reduce" },
  },
  projects: [
    { name: "app", testDir: "e2e/app", use: { launchOptions: chromiumOptions() } },
    { name: "window", testDir: "e2e/window" },
    { name: "screenshots", testDir: "e2e/app", testMatch: "screenshots.ts", use: { launchOptions: chromiumOptions() } },
  ],
});
