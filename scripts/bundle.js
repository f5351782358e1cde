// Writes dist/: the library as modules, and the command as one script with its bytecode.
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { build } from "esbuild";

export const common = { bundle: true, platform: "node", format: "esm", target: "node20", logLevel: "warning" };

/** ink can only be imported as a module, so the command imports these from the library's build. */
const INK_VIEWS = { "live-progress": "src/views/live-progress.tsx", dashboard: "src/views/dashboard/dashboard.tsx" };

/** Bundled packages keep their licence texts. */
function writeNotices(inputs) {
  const folders = new Set(inputs.flatMap((path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
  const notices = [...folders].sort().flatMap((folder) =>
    readdirSync(folder)
      .filter((file) => /^licen[cs]e/i.test(file))
      .map((file) => `${folder.replace(/^.*node_modules\//, "")}\n\n${readFileSync(join(folder, file), "utf8")}`),
  );
  writeFileSync("dist/NOTICES.txt", notices.join("\n\n"));
}

/** `import text from "./file?raw"` gives the file's text, as it does under vitest. */
export const rawText = {
  name: "raw-text",
  setup(bundler) {
    bundler.onLoad({ filter: /\.(css|js)$/ }, ({ path, suffix }) =>
      suffix === "?raw" ? { contents: readFileSync(path), loader: "text" } : undefined,
    );
  },
};

/** A cached script cannot use `import()`, so bin/load.js passes it the function `__import`. */
const importThroughLoader = {
  name: "import-through-loader",
  setup(bundler) {
    bundler.onLoad({ filter: /src.(cli.(progress|dashboard)|project.adapters)\.ts$/ }, ({ path }) => ({
      loader: "ts",
      contents: readFileSync(path, "utf8")
        .replace(/\bimport\("(\.\.\/views\/[^"]+)"\)/g, (_, view) => `__import("../dist/${basename(view)}")`)
        .replace(/\bimport\((?!")/g, "__import("),
    }));
  },
};

/** bin/load.js starts DuckDB before it loads the command, so the two must share that module. */
const sharedInstances = {
  name: "shared-instances",
  setup(bundler) {
    bundler.onResolve({ filter: /\/instances\.js$/ }, () => ({ path: "../dist/instances.cjs", external: true }));
  },
};

/**
 * One publication runs nearly all the code that any command needs at start-up.
 * It uses a sample project, because the repository's own specs may name real targets.
 */
function saveBytecode() {
  const project = mkdtempSync(join(tmpdir(), "dataraft-build-"));
  try {
    cpSync("scripts/sample", project, { recursive: true });
    for (const args of [["-C", project, "publish", "--business-date", "today"], ["--help"]])
      execFileSync(process.execPath, ["scripts/save-bytecode.cjs", ...args]);
  } finally {
    rmSync(project, { recursive: true });
  }
}

export async function bundle() {
  const shared = {
    ...common,
    minifyWhitespace: true,
    minifySyntax: true,
    metafile: true,
    // The Node build of yaml reads the environment for every token, and prints each token if LOG_TOKENS is set.
    alias: { yaml: "./node_modules/yaml/browser/index.js" },
    external: [
      "@aws-sdk/*",
      "@duckdb/node-bindings",
      "ajv",
      "iconv-lite",
      "ink",
      "react",
      "pg",
      "pg-*",
      "ssh2",
      "trino-client",
      "vscode-languageserver*",
    ],
  };
  rmSync("dist", { recursive: true, force: true });
  const builds = await Promise.all([
    build({
      ...shared,
      entryPoints: { index: "src/index.ts", ...INK_VIEWS },
      outdir: "dist",
      splitting: true,
      plugins: [rawText],
      banner: {
        js: 'import{createRequire as __require_from}from"node:module";const require=__require_from(import.meta.url);',
      },
    }),
    build({
      ...shared,
      entryPoints: ["src/cli/main.ts"],
      outfile: "dist/cli.cjs",
      format: "cjs",
      minifyIdentifiers: true,
      plugins: [rawText, importThroughLoader, sharedInstances],
      supported: { "dynamic-import": false },
      define: { "import.meta.url": "__filename" },
      legalComments: "none",
      banner: { js: '(function(require,__filename,__import){"use strict";' },
      footer: { js: "})" },
    }),
    build({
      ...shared,
      entryPoints: ["src/engines/duckdb/instances.ts"],
      outfile: "dist/instances.cjs",
      format: "cjs",
    }),
  ]);
  // bin/load.js needs ASCII, and esbuild does not escape other characters in regular expressions.
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  writeFileSync("dist/cli.cjs", readFileSync("dist/cli.cjs", "utf8").replace(/[\x80-\uffff]/g, escaped));
  writeNotices(builds.flatMap(({ metafile }) => Object.keys(metafile.inputs)));
  saveBytecode();
}
