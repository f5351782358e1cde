// Runs the examples of the README and of docs/, each page from top to bottom in a folder of its own.
//
//   ```yaml file=specs/x.yaml    writes that file, whatever the block's language
//   ```console                   runs each `$` line in bash, and compares what it prints with the lines below it.
//                                `...` stands for any text, or on a line of its own for any lines. A command must
//                                exit with 0, unless the next one is `echo $?`.
//   <!-- new project -->         starts an empty folder; <!-- insurance project --> starts a copy of this one.
import { execFile } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { escapeRegExp } from "../src/base/quote.js";
import { BIN, REPOSITORY, Sandbox } from "./support/sandbox.js";

const pages = [
  "README.md",
  ...readdirSync(join(REPOSITORY, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const PARTS = /^<!-- (new|insurance) project -->$|^```(\w+)(?: file=(\S+))?\n([\s\S]*?)^```$/gm;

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

test.each(pages.filter((page) => readFileSync(join(REPOSITORY, page), "utf8").includes("```console")))(
  "the examples of %s",
  async (page) => {
    const tools = new Sandbox().write("dataraft", `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"\n`);
    chmodSync(tools.path("dataraft"), 0o755);
    let project = newProject();
    for (const [, start, language, file, body] of readFileSync(join(REPOSITORY, page), "utf8").matchAll(PARTS)) {
      if (start) project = start === "insurance" ? newProject().insurance() : newProject();
      else if (file) project.write(file, body);
      else if (language === "console") await runSession(body, project, tools);
    }
  },
);

test.each(pages)("the links of %s lead somewhere", (page) => {
  for (const [, path, anchor] of readFileSync(join(REPOSITORY, page), "utf8").matchAll(
    /\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g,
  )) {
    const target = readFileSync(path ? join(REPOSITORY, page, "..", path) : join(REPOSITORY, page), "utf8");
    const anchors = [...target.matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
    if (anchor) expect(anchors, `${path}#${anchor}`).toContain(anchor);
  }
});
