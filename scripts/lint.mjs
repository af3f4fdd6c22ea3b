// npm run lint: formatting, types, lints and licences, for TypeScript and both cargo workspaces.
import { cargo, checkOneFeatureSet, windowManifest } from "./steps/cargo.mjs";
import { checkLicences } from "./steps/licences.mjs";
import { onPath, run, succeeds } from "./steps/shell.mjs";
import { compiler, install, webview } from "./steps/system.mjs";
import { buildUi, tool } from "./steps/ui.mjs";

install([compiler, webview]);
if (onPath("rustup") && !["fmt", "clippy"].every((command) => succeeds("cargo", [command, "--version"]))) {
  run("rustup", ["component", "add", "rustfmt", "clippy"]);
}
// The window does not compile without the files that it embeds.
buildUi();

checkLicences();
checkOneFeatureSet();
tool("prettier", ["--check", "src-ui", "scripts", "e2e/app", "e2e/window", "*.config.{js,ts}"]);
tool("tsc", [], { from: "typescript" });
tool("eslint", ["--max-warnings", "0"]);
for (const manifest of [[], windowManifest]) {
  cargo(["fmt", ...manifest, "--all", "--check"]);
  cargo(["clippy", ...manifest, "--workspace", "--all-targets", "--locked", "--", "-D", "warnings"]);
}
// Its other files are the tests', and building it compiles every dependency again.
cargo(["fmt", "--manifest-path", "e2e/fuzz/Cargo.toml", "--check"]);
