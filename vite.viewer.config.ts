// The one script that an HTML export carries.
import react from "@vitejs/plugin-react";
import path from "node:path";
import { defineConfig } from "vite";

const viewer = path.join(import.meta.dirname, "src-ui", "viewer");

export default defineConfig({
  root: viewer,
  cacheDir: "../../node_modules/.vite",
  plugins: [react()],
  resolve: { alias: [{ find: /^@fontsource.*/, replacement: path.join(viewer, "no-fonts.css") }] },
  build: {
    emptyOutDir: false,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 2000,
    // In this format, the script injects its own styles.
    rolldownOptions: {
      input: path.join(viewer, "main.tsx"),
      output: { format: "iife", entryFileNames: "hadal-viewer.js" },
    },
  },
});
