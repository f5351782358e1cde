// Installs the package into an empty folder, as a user would, and publishes with it.

import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { DAY, REPOSITORY, Sandbox } from "../support/sandbox.js";

function run(cwd, program, ...args) {
  const { status, stdout, stderr } = spawnSync(program, args, { cwd, encoding: "utf8" });
  expect(status, `${program}: ${stdout}${stderr}`).toBe(0);
  return stdout;
}

function installed(from) {
  const project = new Sandbox().insurance().write("package.json", '{ "private": true, "type": "module" }');
  run(project.root, "npm", "install", from);
  return project;
}

let tarball = "";

beforeAll(() => {
  const folder = mkdtempSync(join(tmpdir(), "dataraft-pack-"));
  run(REPOSITORY, "npm", "pack", "--pack-destination", folder);
  tarball = join(folder, readdirSync(folder)[0]);
  return () => rmSync(folder, { recursive: true });
});

function typeCheck(project, ...args) {
  const options = ["--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2023"];
  run(project.root, join(REPOSITORY, "node_modules/.bin/tsc"), ...options, ...args);
}

function expectToPublish(project) {
  const command = [project.path("node_modules/.bin/dataraft"), "publish", "--business-date", DAY, "--json"];
  expect(JSON.parse(run(project.root, ...command)).status).toBe("published");
  expect(project.exists("releases/monthly_performance/v000001/part-0.parquet")).toBe(true);
}

const PROGRAM = `
import { loadProject, run, type RunReport } from "dataraft";
const project = await loadProject();
const report: RunReport = await run(project, { select: ["brokers"] });
project.close();
// @ts-expect-error The types are real, not any.
report.nonsense;
`;

test("from npm pack: the command, the library and its types", () => {
  const project = installed(tarball);
  expectToPublish(project);
  expect(project.list("node_modules/dataraft").filter((name) => name !== "node_modules")).toEqual([
    "LICENSE",
    "README.md",
    "bin",
    "dist",
    "docs",
    "package.json",
    "schemas",
  ]);

  project.write("program.ts", PROGRAM);
  typeCheck(project, "program.ts");
  project.write("program.js", `${project.read("program.js")}\nconsole.log(report.status);`);
  expect(run(project.root, process.execPath, "program.js")).toBe("completed\n");
});

test("the manual's adapter type-checks, conforms and publishes against the installed package", () => {
  const project = installed(tarball);
  const docs = join(REPOSITORY, "docs");
  const manual = readdirSync(docs, { recursive: true })
    .filter((name) => name.endsWith(".md"))
    .map((name) => readFileSync(join(docs, name), "utf8"))
    .find((page) => page.includes(" file=ledger.js\n"));
  for (const [, name, text] of manual.matchAll(/^```\w+ file=(?!package)(\S+)\n([\s\S]*?)^```$/gm))
    project.write(name, text);
  const types = ["--types", "node", "--typeRoots", join(REPOSITORY, "node_modules/@types")];
  typeCheck(project, "--allowJs", "--checkJs", "--noEmit", ...types, "ledger.js");
  project.write(
    "own.test.js",
    `import { testAdapter } from "dataraft"; import ledger from "./ledger.js";
    console.log((await testAdapter(ledger)).status);`,
  );
  expect(run(project.root, process.execPath, "own.test.js")).toBe("passed\n");
  run(project.root, project.path("node_modules/.bin/dataraft"), "publish", "rates");
  expect(JSON.parse(project.read("rates.json")).rows).toEqual([{ currency: "CHF", rate: "1.0700" }]);
});

test("from a git URL", () => {
  expectToPublish(installed(`git+file://${REPOSITORY}`));
});
