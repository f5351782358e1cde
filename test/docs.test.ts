// Checks the links of the README and of docs/, and runs their examples.
// Each page runs from top to bottom, in a folder of its own.
//
//   ```yaml file=specs/x.yaml    writes that file, whatever the block's language
//   ```console                   runs each `$` line in bash, and compares what it prints with the lines below it.
//                                `...` stands for any text, or on a line of its own for any lines. A command must
//                                exit with 0, unless the next one is `echo $?`.
//   <!-- new project -->         starts an empty folder; <!-- insurance project --> starts a copy of this one.
import { execFile } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { escapeRegExp } from "../src/base/quote.js";
import { BIN, REPOSITORY, Sandbox } from "./support/sandbox.js";

const pages = [
  "README.md",
  ...readdirSync(join(REPOSITORY, "docs"), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const PARTS = /^<!-- (new|insurance) project -->$|^```(\w+)(?: file=(\S+))?\n([\s\S]*?)^```$/gm;

const read = (path) => readFileSync(join(REPOSITORY, path), "utf8");

function withoutWhatVaries(text) {
  return text
    .replace(/\d{8}T\d{9}Z-[0-9a-f]{6}/g, "RUN")
    .replace(/\b(delivered|committed|at) \d{4}-\d\d-\d\d \d\d:\d\d(:\d\d)? UTC/g, "$1 TIME")
    .replace(/ +$/gm, "");
}

function patternOf(expected) {
  const lines = withoutWhatVaries(expected).split("\n").slice(0, -1);
  return new RegExp(
    `^${lines.map((line) => (line.trim() === "..." ? "(?:.*\\n)*" : `${line.split("...").map(escapeRegExp).join(".*")}\\n`)).join("")}$`,
  );
}

function newProject() {
  const project = new Sandbox().write("node_modules/.keep", "");
  symlinkSync(REPOSITORY, project.path("node_modules/dataraft"));
  return project;
}

function shell(command, cwd, tools) {
  const env = { ...process.env, PATH: `${tools.root}:${process.env.PATH}` };
  return new Promise((resolve) =>
    execFile("bash", ["-c", `exec 2>&1; ${command}`], { cwd, env }, (error, output) =>
      resolve({ code: error?.code ?? 0, output }),
    ),
  );
}

async function runSession(session, project, tools) {
  const steps = session
    .split(/^\$ /m)
    .slice(1)
    .map((step) => [step.slice(0, step.indexOf("\n")), step.slice(step.indexOf("\n") + 1)]);
  for (const [index, [command, expected]] of steps.entries()) {
    if (command === "echo $?") continue;
    const { code, output } = await shell(command, project.root, tools);
    const [next, shownCode] = steps[index + 1] ?? [];
    expect(code, `${command}\n${output}`).toBe(next === "echo $?" ? Number(shownCode) : 0);
    if (!patternOf(expected).test(withoutWhatVaries(output)))
      expect(withoutWhatVaries(output), command).toBe(withoutWhatVaries(expected));
  }
}

test.each(pages.filter((page) => read(page).includes("```console")))("the examples of %s", async (page) => {
  const tools = new Sandbox().write("dataraft", `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"\n`);
  chmodSync(tools.path("dataraft"), 0o755);
  let project = newProject();
  for (const [, start, language, file, body] of read(page).matchAll(PARTS)) {
    if (start) project = start === "insurance" ? newProject().insurance() : newProject();
    else if (file) project.write(file, body);
    else if (language === "console") await runSession(body, project, tools);
  }
});

const proseOf = (page) => read(page).replace(/^```[\s\S]*?^```$/gm, "");

/** The anchors that GitHub gives to a page's headings. */
function anchorsOf(page) {
  return [...proseOf(page).matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

/** A page's relative links and images. Each target is a path from the repository's root. */
function linksOf(page) {
  return [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].map(([, path, anchor]) => ({
    target: path ? join(dirname(page), path) : page,
    anchor,
  }));
}

test.each([...pages, "CHANGELOG.md", "CONTRIBUTING.md"])("every link and anchor of %s resolves", (page) => {
  const broken = linksOf(page).filter(
    ({ target, anchor }) => !existsSync(join(REPOSITORY, target)) || (anchor && !anchorsOf(target).includes(anchor)),
  );
  expect(broken).toEqual([]);
  expect(proseOf(page)).not.toContain("]()");
});

test("the README links to every page of the manual", () => {
  const linked = linksOf("README.md").map(({ target }) => target);
  // The architecture page is for contributors, who reach it from CONTRIBUTING.md.
  const exempt = ["README.md", "docs/architecture.md"];
  expect(pages.filter((page) => !linked.includes(page) && !exempt.includes(page))).toEqual([]);
});
