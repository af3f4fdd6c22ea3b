import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

export default defineConfig({
  root: "src-ui",
  cacheDir: "../node_modules/.vite",
  plugins: [react()],
  build: {
    outDir: "../bin/ui",
    emptyOutDir: true,
    reportCompressedSize: false,
    // Monaco is one large chunk, and it is read from this computer's disk.
    chunkSizeWarningLimit: 5000,
  },
  test: { include: ["**/*.test.ts"] },
});
