import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    testTimeout: 120_000,
    hookTimeout: 120_000,
    projects: [
      { extends: true, test: { name: "main", include: ["test/**/*.test.ts"], exclude: ["test/package/**"] } },
      // These install the package, so they need the npm registry.
      { extends: true, test: { name: "package", include: ["test/package/*.test.ts"], testTimeout: 600_000 } },
    ],
  },
});
