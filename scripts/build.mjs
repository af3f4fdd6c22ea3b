// npm run build: the optimized programs and the UI, in bin/.
import { buildEngine, buildWindow, optimized } from "./steps/cargo.mjs";
import { say } from "./steps/shell.mjs";
import { hasDisplay, webview } from "./steps/system.mjs";
import { buildUi } from "./steps/ui.mjs";

buildUi();
buildEngine(optimized);
if (hasDisplay() && webview.present()) buildWindow(optimized);
say("bin/hadal and bin/hadal-worker are optimized, and `npm start` uses them from now on.");
