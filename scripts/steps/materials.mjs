// The bill of materials, in CycloneDX: the crates that are built for this platform, and the npm packages of the UI.
import { readFileSync } from "node:fs";
import path from "node:path";
import { windowManifest } from "./cargo.mjs";
import { output, root } from "./shell.mjs";

/** @typedef {{ kind: string, name: string, version: string, licence?: string }} Part */

/**
 * @param {string[]} manifest
 * @returns {Part[]}
 */
function crates(manifest) {
  const tree = ["tree", ...manifest, "--workspace", "--locked", "--edges", "normal,build", "--prefix", "none"];
  const lines = output("cargo", [...tree, "--format", "{p}|{l}|"]).matchAll(/^(\S+) v([^\s|]+)[^|]*\|([^|]*)\|/gm);
  return [...lines].map(([, name, version, licence]) => ({ kind: "cargo", name, version, licence }));
}

/** @returns {Part[]} */
function npmPackages() {
  const { packages } = JSON.parse(readFileSync(path.join(root, "package-lock.json"), "utf8"));
  return Object.entries(packages)
    .filter(([folder, { dev }]) => folder && !dev)
    .map(([folder, { version, license }]) => {
      return { kind: "npm", name: folder.replace(/.*node_modules\//, ""), version, licence: license };
    });
}

/** @param {string} version */
export function billOfMaterials(version) {
  const components = [...crates([]), ...crates(windowManifest), ...npmPackages()].map((part) => ({
    type: "library",
    name: part.name,
    version: part.version,
    purl: `pkg:${part.kind}/${part.name.replace("@", "%40")}@${encodeURIComponent(part.version)}`,
    // Older crates write a slash for OR.
    licenses: part.licence ? [{ expression: part.licence.replace(/ ?\/ ?/g, " OR ") }] : [],
  }));
  return {
    bomFormat: "CycloneDX",
    specVersion: "1.5",
    version: 1,
    metadata: { component: { type: "application", name: "Hadal", version } },
    components: [...new Map(components.map((component) => [component.purl, component])).values()],
  };
}
