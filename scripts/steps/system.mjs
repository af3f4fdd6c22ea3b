// What the operating system has to provide, and installing it where apt can.
import { fail, onPath, run, say, succeeds } from "./shell.mjs";

/** @typedef {{ name: string, present: () => boolean, apt: string[] }} Need */

const linux = process.platform === "linux";

export const hasDisplay = () =>
  linux ? Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY) : !process.env.SSH_CONNECTION;

/** @type {Need} */
export const compiler = {
  name: "a C compiler",
  present: () => process.platform === "win32" || onPath("cc"),
  apt: ["build-essential"],
};

/** @type {Need} */
export const webview = {
  name: "WebKitGTK 4.1 with its headers (Fedora: webkit2gtk4.1-devel; Arch: webkit2gtk-4.1)",
  present: () => !linux || succeeds("pkg-config", ["--exists", "webkit2gtk-4.1"]),
  apt: ["pkg-config", "libwebkit2gtk-4.1-dev", "libayatana-appindicator3-dev", "librsvg2-dev", "libxdo-dev"],
};

/** @type {Need} */
export const chromium = {
  name: "Chromium, on PATH or named by $HADAL_CHROMIUM",
  present: () => Boolean(process.env.HADAL_CHROMIUM) || ["chromium", "chromium-browser", "google-chrome"].some(onPath),
  apt: ["chromium", "fonts-dejavu-core"],
};

/** @type {Need} */
export const windowDriver = {
  name: "WebKitWebDriver, xvfb-run, xauth and dbus-launch",
  present: () => ["WebKitWebDriver", "xvfb-run", "xauth", "dbus-launch"].every(onPath),
  apt: ["webkit2gtk-driver", "xvfb", "xauth", "dbus-x11", "fonts-dejavu-core"],
};

/** @type {Need} */
export const headlessShell = {
  name: "Chromium's headless shell, which starts pages faster",
  present: () => onPath("chromium-headless-shell") || !succeeds("apt-cache", ["show", "chromium-headless-shell"]),
  apt: ["chromium-headless-shell"],
};

/** @type {Need} */
export const auditTools = {
  name: "valgrind, binutils and strace",
  present: () => ["valgrind", "nm", "objdump", "strace"].every(onPath),
  apt: ["valgrind", "binutils", "strace"],
};

/** @type {Need} */
export const networkTools = {
  name: "ip, bridge, unshare, nsenter and dumpcap",
  present: () => ["ip", "bridge", "unshare", "nsenter", "dumpcap"].every(onPath),
  apt: ["iproute2", "util-linux", "wireshark-common"],
};

/** @type {Need} */
export const debianTools = {
  name: "dpkg-deb and dpkg-shlibdeps",
  present: () => ["dpkg-deb", "dpkg-shlibdeps"].every(onPath),
  apt: ["dpkg-dev"],
};

/** @param {Need[]} needs */
export function install(needs) {
  const missing = needs.filter((need) => !need.present());
  if (missing.length === 0) return;
  const isRoot = process.getuid?.() === 0;
  if (!onPath("apt-get") || !(isRoot || onPath("sudo"))) {
    fail(`install these, then run this again:\n${missing.map((need) => `  - ${need.name}`).join("\n")}`);
  }
  const packages = [...new Set(missing.flatMap((need) => need.apt))];
  say(`installing ${packages.join(", ")}${isRoot ? "" : " with sudo"}.`);
  const apt = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get"];
  const [program, ...prefix] = isRoot ? apt : ["sudo", ...apt];
  run(program, [...prefix, "update"]);
  run(program, [...prefix, "install", "--yes", "--no-install-recommends", ...packages]);
}
