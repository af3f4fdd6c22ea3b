// npm run screenshots: retake docs/images from the real app. $HADAL_BIN names programs that are already built.
import { buildEngine, preferredProfile } from "./steps/cargo.mjs";
import { chromium, install } from "./steps/system.mjs";
import { buildUi, tool } from "./steps/ui.mjs";

const profile = preferredProfile();
install([chromium]);
buildUi();
if (!process.env.HADAL_BIN) buildEngine(profile);
tool("playwright", ["test", "--project", "screenshots"], {
  from: "@playwright/test",
  env: { HADAL_BIN: process.env.HADAL_BIN || profile.folder },
});
