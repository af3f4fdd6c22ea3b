// Everything that is built into Hadal must have a licence that lets it be shipped under Hadal's own.
import satisfies from "spdx-satisfies";
import { billOfMaterials } from "./materials.mjs";
import { fail } from "./shell.mjs";

const ALLOWED = [
  "0BSD",
  "Apache-2.0",
  "Apache-2.0 WITH LLVM-exception",
  "BSD-2-Clause",
  "BSD-3-Clause",
  "ISC",
  "MIT",
  // Its copyleft reaches only its own files, which Hadal does not change.
  "MPL-2.0",
  // The fonts.
  "OFL-1.1",
  "Unicode-3.0",
  "Zlib",
];

/** @param {string | undefined} expression */
function isAllowed(expression) {
  try {
    return expression !== undefined && satisfies(expression, ALLOWED);
  } catch {
    return false;
  }
}

export function checkLicences() {
  const parts = billOfMaterials("").components.map((own) => ({ ...own, licence: own.licenses[0]?.expression }));
  const refused = parts.filter(({ licence }) => !isAllowed(licence));
  if (refused.length > 0) {
    const lines = refused.map(({ name, version, licence }) => `\n  ${name} ${version}: ${licence ?? "none is given"}`);
    fail(`replace these, or read their licences and allow them in scripts/steps/licences.mjs:${lines.join("")}`);
  }
}
