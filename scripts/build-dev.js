// Compiles the command into .build/dev/ with source maps, for `npm run dev`.
import { rmSync } from "node:fs";
import { build } from "esbuild";
import { common, rawText } from "./bundle.js";
import { writeSchemas } from "./schemas.js";

await writeSchemas();
rmSync(".build/dev", { recursive: true, force: true });
await build({
  ...common,
  entryPoints: ["src/cli/main.ts"],
  outdir: ".build/dev",
  packages: "external",
  splitting: true,
  sourcemap: true,
  plugins: [rawText],
});
