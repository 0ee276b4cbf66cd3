import { defineConfig } from "vite";

export default defineConfig({
  logLevel: "warn",
  // The content policy allows nothing inline.
  build: { outDir: "../dist/web", emptyOutDir: true, assetsInlineLimit: 0, modulePreload: false },
  esbuild: { legalComments: "eof" },
});
