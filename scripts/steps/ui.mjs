// The npm packages, their tools, and the built UI.
import { readdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { root, run, say } from "./shell.mjs";

export const uiFolder = path.join(root, "bin", "ui");
export const viewer = path.join(uiFolder, "hadal-viewer.js");

/** @param {string} file */
const changedAt = (file) => statSync(path.resolve(root, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;

function installPackages() {
  if (changedAt("node_modules/.package-lock.json") >= changedAt("package-lock.json")) return;
  say("installing the npm packages.");
  run("npm", ["ci", "--include=dev", "--no-audit", "--no-fund"], { shell: process.platform === "win32" });
}

/**
 * The command line of an installed package's tool. It needs neither a shell nor npx.
 * @param {string} name
 * @param {string} [from] the package, where its name is not the tool's
 * @returns {[string, string]}
 */
export function toolCommand(name, from = name) {
  const folder = path.join(root, "node_modules", from);
  const { bin } = JSON.parse(readFileSync(path.join(folder, "package.json"), "utf8"));
  return [process.execPath, path.join(folder, typeof bin === "string" ? bin : bin[name])];
}

/**
 * @param {string} name
 * @param {string[]} args
 * @param {{ from?: string, env?: NodeJS.ProcessEnv }} [options]
 */
export function tool(name, args, { from, env } = {}) {
  const [node, script] = toolCommand(name, from);
  run(node, [script, ...args], { env });
}

/** Does nothing if no source has changed, since new files would make cargo link the window again. */
export function buildUi() {
  installPackages();
  const sources = readdirSync(path.join(root, "src-ui"), { recursive: true }).map((file) => path.join("src-ui", file));
  const builtAt = Math.min(changedAt(path.join(uiFolder, "index.html")), changedAt(viewer));
  if (
    [...sources, "vite.config.ts", "vite.viewer.config.ts", "package-lock.json"].some(
      (file) => changedAt(file) > builtAt,
    )
  ) {
    say("building the UI.");
    tool("vite", ["build", "--logLevel", "warn"]);
  }
}
