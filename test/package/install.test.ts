// Installs the package into an empty folder, as a user would, and publishes with it.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DAY, REPOSITORY, Sandbox } from "../support/sandbox.js";

function run(cwd, program, ...args) {
  return execFileSync(program, args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "pipe"] });
}

function installed(from) {
  const project = new Sandbox().insurance().write("package.json", '{ "private": true, "type": "module" }');
  run(project.root, "npm", "install", from);
  return project;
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
  const packed = new Sandbox();
  run(REPOSITORY, "npm", "pack", "--pack-destination", packed.root);
  const project = installed(packed.path(packed.list(".")[0]));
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
  run(
    project.root,
    join(REPOSITORY, "node_modules/.bin/tsc"),
    "--strict",
    "--skipLibCheck",
    "--module",
    "nodenext",
    "--target",
    "es2023",
    "program.ts",
  );
  project.write("program.js", `${project.read("program.js")}\nconsole.log(report.status);`);
  expect(run(project.root, process.execPath, "program.js")).toBe("completed\n");
});

test("from a git URL", () => {
  expectToPublish(installed(`git+file://${REPOSITORY}`));
});
