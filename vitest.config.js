import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{src,test,recipes}/**/*.test.ts"],
    setupFiles: ["test/seed.ts"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
