// npm run package: what a release publishes for this platform, in dist/. With --quick, from the quick build.
import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { buildEngine, buildWindow, optimized, program, quick } from "./steps/cargo.mjs";
import { desktopDeb, serverDeb } from "./steps/debian.mjs";
import { billOfMaterials } from "./steps/materials.mjs";
import { output, root, run, say, sha256 } from "./steps/shell.mjs";
import { compiler, debianTools, install, webview } from "./steps/system.mjs";
import { buildUi, uiFolder, viewer } from "./steps/ui.mjs";

const linux = process.platform === "linux";
const profile = process.argv.includes("--quick") ? quick : optimized;
install([compiler, webview, ...(linux ? [debianTools] : [])]);
buildUi();
buildEngine(profile);
buildWindow(profile);

const release = output(program(profile, "hadal"), ["--version"]).trim().split(" ")[1];
const version = profile === quick ? `${release}~quick` : release;
const name = `hadal-${version}-${process.platform}-${process.arch}`;
const dist = path.join(root, "dist");
rmSync(dist, { recursive: true, force: true });
mkdirSync(dist);

// The programs find each other, the UI and the viewer by lying in one folder.
const staging = mkdtempSync(path.join(tmpdir(), "hadal-package-"));
const app = path.join(staging, name);
const programs = ["hadal", "hadal-desktop", "hadal-worker", "hadal-audit"].map((own) => program(profile, own));
for (const file of [...programs, uiFolder, viewer, path.join(root, "LICENSE")]) {
  cpSync(file, path.join(app, path.basename(file)), { recursive: true });
}
if (linux) {
  desktopDeb({ app, version, staging, dist });
  serverDeb({ app, version, staging, dist });
} else {
  // A relative name, since some versions of tar take a drive's letter for a host.
  run("tar", ["-czf", `${name}.tar.gz`, "-C", staging, name], { cwd: dist });
}
rmSync(staging, { recursive: true });

writeFileSync(path.join(dist, `${name}.cdx.json`), JSON.stringify(billOfMaterials(version), null, 2));
const sums = readdirSync(dist).map((file) => `${sha256(path.join(dist, file))}  ${file}\n`);
writeFileSync(path.join(dist, `${name}.sha256`), sums.join(""));
say(`dist/ has ${readdirSync(dist).join(", ")}.`);
