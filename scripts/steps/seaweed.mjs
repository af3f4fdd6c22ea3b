// SeaweedFS, the real S3 server that the tests of buckets start.
import { existsSync } from "node:fs";
import path from "node:path";
import { cache } from "./cargo.mjs";
import { executable, onPath, say, succeeds } from "./shell.mjs";

/** @returns {string} its program, or nothing where it cannot be had */
export function installSeaweed() {
  if (onPath("weed")) return "weed";
  const home = path.join(cache, "seaweedfs");
  const weed = path.join(home, "bin", executable("weed"));
  const create = ["create", "--yes", "--prefix", home, "--override-channels", "--channel", "conda-forge", "seaweedfs"];
  if (existsSync(weed) || ["micromamba", "mamba", "conda"].some((tool) => succeeds(tool, create))) return weed;
  say("the tests of buckets are skipped: they need SeaweedFS's `weed` on PATH, or micromamba to install it.");
  return "";
}
