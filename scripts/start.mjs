// npm start: build what is missing, then open the window, or with no display serve the app on loopback.
// `npm start -- --browser` serves it even where there is a display. Other arguments go to `hadal serve`.
import { buildEngine, buildWindow, preferredProfile, program } from "./steps/cargo.mjs";
import { handOver } from "./steps/shell.mjs";
import { compiler, hasDisplay, install, webview } from "./steps/system.mjs";
import { buildUi, uiFolder } from "./steps/ui.mjs";

const args = process.argv.slice(2);
const windowed = hasDisplay() && !args.includes("--browser");
const profile = preferredProfile();

// First, so that sudo asks for its password before the long wait.
if (windowed) install([compiler, webview]);
buildUi();
buildEngine(profile);

if (windowed) {
  buildWindow(profile);
  handOver(program(profile, "hadal-desktop"), []);
} else {
  handOver(program(profile, "hadal"), ["serve", "--ui", uiFolder, ...args.filter((arg) => arg !== "--browser")]);
}
