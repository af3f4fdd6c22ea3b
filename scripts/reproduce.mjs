// npm run reproduce: builds the worker again, with the source, the crates and the build all in new folders, and compares.
import { cpSync, existsSync, mkdirSync, rmSync } from "node:fs";
import path from "node:path";
import { buildWorker, cache, cargoHome } from "./steps/cargo.mjs";
import { fail, output, root, run, say, sha256 } from "./steps/shell.mjs";

const first = sha256(buildWorker());
const folder = path.join(cache, "reproduce");
const [source, home, target] = ["source", "crates", "build"].map((name) => path.join(folder, name));
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder, { recursive: true });
for (const file of output("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]).split("\0")) {
  if (file && existsSync(path.join(root, file))) cpSync(path.join(root, file), path.join(source, file));
}
// The archives are unpacked anew, and checked against Cargo.lock.
for (const part of ["config.toml", "registry/index", "registry/cache"].filter((own) =>
  existsSync(path.join(cargoHome, own)),
)) {
  cpSync(path.join(cargoHome, part), path.join(home, part), { recursive: true });
}
say(`building again in ${folder}.`);
const build = 'import("./scripts/steps/cargo.mjs").then((steps) => steps.buildWorker())';
run(process.execPath, ["--eval", build], { cwd: source, env: { CARGO_HOME: home, CARGO_TARGET_DIR: target } });

const second = sha256(path.join(target, "release", "hadal-worker"));
if (first !== second) fail(`the two builds differ: ${first} and ${second}. The second is still in ${folder}.`);
rmSync(folder, { recursive: true });
say("both builds of hadal-worker have this SHA-256:");
console.log(first);
