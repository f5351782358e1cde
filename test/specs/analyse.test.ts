import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { analyse } from "../../src/project/analyse.js";
import { gitSource } from "../../src/project/git-specs.js";
import { loadProject } from "../../src/project/project.js";
import { folderSource, withBuffers } from "../../src/project/source.js";
import { REPOSITORY, Sandbox } from "../support/sandbox.js";

function product(id, source = "{ file: t.csv }") {
  return `kind: Product\nid: ${id}\nsource: ${source}\ncontract: { columns: { a: integer } }\n`;
}

async function summary(source) {
  const { project, diagnostics } = await analyse(source);
  project.close();
  return { ids: project.graph.ids(), problems: diagnostics.map(({ file, code }) => `${file} ${code}`) };
}

describe("a broken project keeps its other products", () => {
  test.each([
    ["a syntax error in one file", { "specs/b.yaml": "kind: [" }, ["a"], "specs/b.yaml invalid-yaml"],
    ["a file that is not UTF-8", { "specs/b.yaml": Buffer.from([0xe9]) }, ["a"], "specs/b.yaml invalid-encoding"],
    ["a syntax error in dataraft.yaml", { "dataraft.yaml": "name: [" }, ["a"], "dataraft.yaml invalid-yaml"],
    ["an absent adapter", { "dataraft.yaml": "adapters: [./x.js]" }, ["a"], "dataraft.yaml invalid-adapter"],
    [
      "a broken dataraft.yaml that names the specs folder",
      { "dataraft.yaml": "specs: other # here\nname: [", "other/b.yaml": product("b") },
      ["b"],
      "dataraft.yaml invalid-yaml",
    ],
    [
      "a NUL character in a target's path",
      { "specs/b.yaml": `${product("b")}outputs: [{ id: p, target: { file: "\\0.csv" } }]` },
      ["a", "b"],
      "specs/b.yaml invalid-path",
    ],
    [
      "a cycle",
      { "specs/b.yaml": product("b", "{ product: c }"), "specs/c.yaml": product("c", "{ product: b }") },
      ["a", "b", "c"],
      "specs/b.yaml dependency-cycle",
    ],
  ])("%s", async (_, files, ids, problem) => {
    const project = new Sandbox().write("specs/a.yaml", product("a"));
    for (const [path, text] of Object.entries(files)) project.write(path, text);
    expect(await summary(folderSource(project.root))).toEqual({ ids, problems: [problem] });
  });

  test("a file that cannot be read is a diagnostic, but loading throws the error itself", async () => {
    const project = new Sandbox().write("specs/a.yaml", product("a"));
    symlinkSync("nowhere", project.path("specs/b.yaml"));
    expect(await summary(folderSource(project.root))).toEqual({ ids: ["a"], problems: ["specs/b.yaml cannot-check"] });
    await expect(loadProject(project.root)).rejects.toMatchObject({ kind: "unavailable" });
  });

  test("an unset variable in the specs path is a diagnostic, but loading throws the error itself", async () => {
    const project = new Sandbox().write("dataraft.yaml", "specs: ${DATARAFT_NOT_SET}");
    expect((await summary(folderSource(project.root))).problems).toContain("dataraft.yaml cannot-check");
    await expect(loadProject(project.root)).rejects.toMatchObject({ kind: "unavailable" });
  });
});

test("buffers replace and add files, and change nothing on the disk", async () => {
  const project = new Sandbox().write("specs/a.yaml", "kind: [").write("specs/b.yaml", product("b"));
  const source = withBuffers(folderSource(project.root), {
    "specs/a.yaml": product("a"),
    [project.path("specs/new/c.yml")]: product("c", "{ product: b }"),
    "specs/.hidden/d.yaml": product("d"),
    "specs/e.txt": product("e"),
    "elsewhere/f.yaml": product("f"),
  });
  expect(await summary(source)).toEqual({ ids: ["a", "b", "c"], problems: [] });
  expect(await summary(folderSource(project.root))).toEqual({ ids: ["b"], problems: ["specs/a.yaml invalid-yaml"] });
});

test("a git commit gives the same project as its folder did", async () => {
  const project = new Sandbox()
    .write("sub dir/dataraft.yaml", "specs: ../defs")
    .write("defs/é.yaml", product("a"))
    .write("defs/deep/b.yml", product("b", "{ product: absent }"))
    .write("defs/.hidden/c.yaml", product("c"));
  const root = project.path("sub dir");
  const committed = await summary(folderSource(root));
  expect(committed).toEqual({ ids: ["a", "b"], problems: [`${project.path("defs/deep/b.yml")} unknown-id`] });
  for (const args of ["init -q", "add .", "-c user.name=test -c user.email=test@example.org commit -qm first"])
    execFileSync("git", args.split(" "), { cwd: project.root });
  project.write("sub dir/dataraft.yaml", "").remove("defs");
  expect(await summary(gitSource(root, "HEAD"))).toEqual(committed);
});

const INSURANCE = Object.fromEntries(
  readdirSync(join(REPOSITORY, "specs")).map((name) => [
    `specs/${name}`,
    readFileSync(join(REPOSITORY, "specs", name), "utf8"),
  ]),
);
const SETTINGS = "name: n\nspecs: specs\ntimezone: UTC\ncatalogs: [{ openlineage: events.jsonl }]\n";
const TRINO = "engine: { trino: 'http://127.0.0.1:1', catalog: lake, schema: s }\n";
const JUNK = [
  ..."[]{}:,'\"*&!#|\t\n\0😀",
  ...["", "null", "[]", "{}", "-1", "1e999", "\n---\n", "*x", "${X}", "{business_date:%", '"\\0"', '"\\ud800"'],
  ...["__proto__", "constructor", "data", "policies", "portfolio", "{ product: portfolio }", "x".repeat(300)],
];

/** Each edit replaces one word, one value or one line. Most of the results are still YAML, so they reach later checks. */
function mangled(files, edits) {
  const result = { ...files };
  for (const { file, unit, target, replacement } of edits) {
    const path = Object.keys(files)[file % Object.keys(files).length];
    const parts = [...result[path].matchAll(unit)];
    if (!parts.length) continue;
    const { 0: old, index } = parts[target % parts.length];
    const text = typeof replacement === "string" ? replacement : parts[replacement % parts.length][0];
    result[path] = result[path].slice(0, index) + text + result[path].slice(index + old.length);
  }
  return result;
}

test("mangled specs give diagnostics, and never an exception or an internal error", async () => {
  const { root } = new Sandbox();
  const edit = fc.record({
    file: fc.nat(),
    unit: fc.constantFrom(/\w+/g, /(?<=: ).+/g, /.+/g),
    target: fc.nat(),
    replacement: fc.oneof(fc.constantFrom(...JUNK), fc.nat()),
  });
  const holds = async (engine, edits) => {
    const files = mangled({ ...INSURANCE, "dataraft.yaml": SETTINGS + engine }, edits);
    const { project, diagnostics } = await analyse(withBuffers(folderSource(root), files));
    project.close();
    for (const { file, message, line, column, end_line, end_column } of diagnostics) {
      expect(message).not.toContain("Internal error");
      expect(end_line).toBeLessThanOrEqual(files[file].split("\n").length);
      expect(end_line > line || (end_line === line && end_column > column)).toBe(true);
    }
  };
  const edits = fc.array(edit, { minLength: 1, maxLength: 6 });
  await fc.assert(fc.asyncProperty(fc.constantFrom("", TRINO), edits, holds), { seed: 14, numRuns: 40 });
});
