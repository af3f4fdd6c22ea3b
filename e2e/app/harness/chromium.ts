import type { LaunchOptions } from "@playwright/test";
import { existsSync } from "node:fs";
import path from "node:path";

/** The shell opens no browser window for each test, which saves about a third of the suite's time. */
const NAMES = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];

/** The system's Chromium, so that no browser is downloaded. */
export function chromiumOptions(): LaunchOptions {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const candidates = NAMES.flatMap((name) => folders.map((folder) => path.join(folder, name)));
  return {
    executablePath: process.env.HADAL_CHROMIUM || candidates.find((file) => existsSync(file)),
    args: ["--disable-gpu", "--disable-quic", "--in-process-gpu", "--js-flags=--min-semi-space-size=64"],
    // The grid is tested with the scrollbars that users have.
    ignoreDefaultArgs: ["--hide-scrollbars"],
  };
}
