// The two Debian packages.
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { output, root, run } from "./shell.mjs";

/** @typedef {{ app: string, version: string, staging: string, dist: string }} Release */

/**
 * @typedef {object} Contents
 * @property {string} name
 * @property {Record<string, string>} fields of its control file
 * @property {string[]} programs whose libraries it depends on
 * @property {Record<string, string>} copies by where they go
 * @property {Record<string, string>} texts
 * @property {Record<string, string>} [links]
 */

const DESKTOP_ENTRY = `[Desktop Entry]
Type=Application
Name=Hadal
Comment=Query data that is too sensitive for its servers
Exec=hadal-desktop
Icon=hadal
Categories=Office;Database;
StartupWMClass=hadal-desktop
`;

// The service is not started or restarted: it needs an allow-list first, and a new enclave needs the analysts' approval.
const SERVER_SETUP = `#!/bin/sh
set -e
[ "$1" = configure ] || exit 0
getent passwd hadal >/dev/null || useradd --system --user-group --home-dir /var/lib/hadal --shell /usr/sbin/nologin hadal
install --directory --owner hadal --group hadal --mode 700 /var/lib/hadal
chgrp hadal /etc/hadal/worker.toml
chmod 640 /etc/hadal/worker.toml
[ ! -d /run/systemd/system ] || systemctl daemon-reload
`;

const SERVER_REMOVAL = `#!/bin/sh
[ "$1" != remove ] || [ ! -d /run/systemd/system ] || systemctl disable --now hadal-worker
`;

/**
 * @param {Release} release
 * @param {Contents} contents
 */
function build({ app, version, staging, dist }, { name, fields, programs, copies, texts, links = {} }) {
  process.umask(0o022);
  const top = path.join(staging, name);
  /** @param {string} file */
  const place = (file) => {
    mkdirSync(path.dirname(path.join(top, file)), { recursive: true });
    return path.join(top, file);
  };
  // dpkg-shlibdeps will only run beside a source package's control file.
  mkdirSync(path.join(staging, "debian"), { recursive: true });
  writeFileSync(path.join(staging, "debian", "control"), "");
  const needs = output("dpkg-shlibdeps", ["-O", ...programs.map((own) => path.join(app, own))], { cwd: staging });
  const control = {
    Package: name,
    Version: version,
    Architecture: output("dpkg", ["--print-architecture"]).trim(),
    Maintainer: "The Hadal project",
    Section: "database",
    Priority: "optional",
    ...fields,
    Depends: [needs.trim().replace("shlibs:Depends=", ""), fields.Depends].filter(Boolean).join(", "),
  };
  const lines = Object.entries(control).map(([field, value]) => `${field}: ${value}\n`);
  for (const [file, text] of Object.entries({ ...texts, "DEBIAN/control": lines.join("") })) {
    writeFileSync(place(file), text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  }
  const licence = { [`usr/share/doc/${name}/copyright`]: "LICENSE" };
  for (const [file, source] of Object.entries({ ...copies, ...licence })) {
    cpSync(path.resolve(root, source), place(file), { recursive: true });
  }
  for (const [file, target] of Object.entries(links)) symlinkSync(target, place(file));
  run("dpkg-deb", ["--root-owner-group", "-Zgzip", "--build", top, dist]);
}

/** @param {Release} release */
export function desktopDeb(release) {
  const programs = ["hadal", "hadal-desktop", "hadal-worker"];
  build(release, {
    name: "hadal",
    fields: { Conflicts: "hadal-worker", Description: "Workbench for data that is too sensitive for its servers" },
    programs,
    copies: {
      "usr/lib/hadal": release.app,
      "usr/share/icons/hicolor/256x256/apps/hadal.png": "src-tauri/icons/icon.png",
    },
    texts: { "usr/share/applications/hadal.desktop": DESKTOP_ENTRY },
    links: Object.fromEntries(programs.map((own) => [`usr/bin/${own}`, `../lib/hadal/${own}`])),
  });
}

/** @param {Release} release */
export function serverDeb(release) {
  build(release, {
    name: "hadal-worker",
    fields: {
      Depends: "ca-certificates, passwd",
      Description: "Server that stores and queries Hadal's encrypted tables",
    },
    programs: ["hadal-worker"],
    copies: {
      "usr/bin/hadal-worker": path.join(release.app, "hadal-worker"),
      "etc/hadal/worker.toml": "enclave/worker/deploy/worker.toml",
      "lib/systemd/system/hadal-worker.service": "enclave/worker/deploy/hadal-worker.service",
    },
    texts: {
      "DEBIAN/conffiles": "/etc/hadal/worker.toml\n",
      "DEBIAN/postinst": SERVER_SETUP,
      "DEBIAN/prerm": SERVER_REMOVAL,
    },
  });
}
