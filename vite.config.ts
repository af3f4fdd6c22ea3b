import react from "@vitejs/plugin-react";
import path from "node:path";
import { build, type Plugin } from "vite";
import { defineConfig } from "vitest/config";

/** Builds the viewer of HTML exports into the same folder. */
const viewer: Plugin = {
  name: "hadal-viewer",
  async writeBundle({ dir }) {
    const configFile = path.join(import.meta.dirname, "vite.viewer.config.ts");
    await build({ configFile, logLevel: "warn", build: { outDir: dir } });
  },
};

export default defineConfig({
  root: "src-ui",
  cacheDir: "../node_modules/.vite",
  plugins: [react(), viewer],
  build: {
    outDir: "../bin/ui",
    emptyOutDir: true,
    reportCompressedSize: false,
    // Monaco and the charts are one large chunk, and it is read from this computer's disk.
    chunkSizeWarningLimit: 6000,
  },
  test: { include: ["**/*.test.ts"] },
});
