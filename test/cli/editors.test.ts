import { symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { REPOSITORY, Sandbox } from "../support/sandbox.js";
import { hasTmux, shellIn } from "../support/terminal.js";

const COLUMNS = { n: "integer" };
const GITHUB = "validate --format github";

describe("annotations", () => {
  test("paths start from the repository, and a spec's text stays inside its command", async () => {
    const box = new Sandbox()
      .write(".git/HEAD", "")
      .write("data/specs/a,b:c.yaml", 'kind: Policy\nid: p\nrequire: [owner]\n"x\\n::warning::100%\\r ##[error]": 1\n');
    const { stdout, stderr } = await box.cli(`${GITHUB} -C data`, { code: 2 });
    const [annotation, ...rest] = stdout.split("\n");
    expect(annotation).toMatch(
      /^::error file=data\/specs\/a%2Cb%3Ac.yaml,line=4,col=1,endColumn=32,title=Invalid spec::/,
    );
    expect(annotation).toContain("x%0A::warning::100%25\\r ##[error]");
    expect([rest, stderr]).toEqual([["The specs have 1 problem.", ""], ""]);
  });

  test.each([
    ["block", "error", 1],
    ["warn", "warning", 0],
  ])("a policy that says %s is an %s at the product's id", async (action, level, code) => {
    const box = new Sandbox()
      .spec("Policy", "owned", { when: "validate", require: ["owner"], action })
      .product("n\n", COLUMNS, { policies: ["owned"] });
    expect((await box.cli(GITHUB, { code })).stdout).toMatch(
      new RegExp(`^::${level} file=specs/Product-t.yaml,line=3,.*title=Policy owned::.*it has no owner.\n$`),
    );
  });

  test("without git, the workspace is the repository", async () => {
    const box = new Sandbox().write("data/specs/a.yaml", "kind: No\n");
    const { stdout } = await box.cli(`${GITHUB} -C data`, { code: 2, env: { GITHUB_WORKSPACE: box.root } });
    expect(stdout).toContain("::error file=data/specs/a.yaml,");
  });

  test("valid specs have none, no project has one, and --json is refused", async () => {
    const box = new Sandbox();
    expect((await box.cli(GITHUB, { code: 2 })).stdout).toMatch(/^::error title=Could not validate::Neither/);
    expect((await box.product("n\n", COLUMNS).cli(GITHUB)).stdout).toBe("✓ The specs are valid: 1 product.\n");
    expect((await box.json(GITHUB, { code: 2 })).error.message).toContain("cannot both write to stdout");
  });
});

describe("completion", () => {
  const shop = () =>
    new Sandbox()
      .product("n\n", COLUMNS, { id: "orders", tags: ["finance", "$(no)"] })
      .spec("Metric", "revenue", { product: "orders", value: "sum(n)" })
      .write("specs/broken.yaml", "kind: [");

  test.each([
    ["pub", ["publish"]],
    ["__", []],
    ["help pub", ["publish"]],
    ["report fr", ["freeze"]],
    ["rows --rev", ["--reveal"]],
    ["rows --mem", ["--memory-limit"]],
    ["rows ", ["orders"]],
    ["rows orders ", []],
    ["rows --limit 5 o", ["orders"]],
    ["rows orders --out ", [":files"]],
    ["lineage --format ", ["tree", "mermaid", "dot"]],
    ["lineage --format=m", ["--format=mermaid"]],
    ["completion z", ["zsh"]],
    ["run orders ", ["orders", "tag:finance"]],
    ["run +", ["+orders", "+tag:finance"]],
    ["measure ", ["revenue"]],
    ["report freeze q3 --metric revenue ", ["revenue"]],
    ["-C 'no such folder' run ", []],
  ])("of `%s`", async (line, wanted) => {
    const { stdout, stderr } = await shop().cli(["__complete", "--", `dataraft ${line}`]);
    expect([stdout.match(/^[^\t\n]+/gm) ?? [], stderr]).toEqual([wanted, ""]);
  });

  test("starts no engine", async () => {
    const box = shop().write(
      "loaded.cjs",
      'process.on("exit", () => console.log(process.report.getReport().sharedObjects))',
    );
    const launcher = [process.execPath, "--require", box.path("loaded.cjs")];
    expect((await box.cli(["__complete", "dataraft run "], { launcher })).stdout).toMatch(/^orders\n(?!.*duckdb)/s);
    expect((await box.cli("validate", { launcher, code: 2 })).stdout).toContain("duckdb");
  });

  test.runIf(hasTmux)("works in bash", async () => {
    const box = shop().write("rc", 'eval "$(dataraft completion bash)"; PS1="ready> "; unset HISTFILE');
    const { press, shows } = shellIn(box, "bash --rcfile rc");
    await shows("ready>");
    press("dataraft ru\t+or\ttag:\t--ou\torders.c\t");
    await shows("dataraft run +orders tag:finance --out orders.csv");
    press("C-u", "dataraft lineage --format=m\t");
    await shows("dataraft lineage --format=mermaid");
  });
});

describe("schemas", () => {
  const schemaOf = (box, file) =>
    join(dirname(file), /^# yaml-language-server: \$schema=(\.\S+)/.exec(box.read(file))[1]);

  test.each([
    ["a global install", ".dataraft-schemas"],
    ["a local install", "node_modules/dataraft/schemas"],
  ])("with %s, init leads editors to %s", async (install, folder) => {
    const box = new Sandbox().write("node_modules/.keep", "").write("more.csv", "n\n1\n");
    if (install === "a local install") symlinkSync(REPOSITORY, box.path("node_modules/dataraft"));
    await box.cli("init");
    await box.cli("init --from more.csv");
    const schemas = ["specs/orders.yaml", "specs/more.yaml", "dataraft.yaml"].map((file) => schemaOf(box, file));
    expect(schemas).toEqual(["spec", "spec", "project"].map((name) => `${folder}/${name}.json`));
    expect(box.list(folder)).toEqual(expect.arrayContaining(["spec.json", "project.json", "product.json"]));
    expect(JSON.parse(box.read(".vscode/settings.json"))["yaml.schemas"][`./${folder}/spec.json`]).toContain(
      "specs/**/*.yaml",
    );
  });

  test("--editors refreshes the copy, and leaves settings alone", async () => {
    const box = new Sandbox().product("n\n", COLUMNS).write(".vscode/settings.json", "// mine\n{}");
    const first = await box.json("init --editors");
    expect([first.created, first.warnings]).toEqual([
      [".dataraft-schemas/"],
      [expect.stringContaining("yaml.schemas")],
    ]);
    const schema = box.read(".dataraft-schemas/spec.json");
    box.write(".dataraft-schemas/spec.json", "{}");
    expect((await box.json("init --editors")).updated).toEqual([".dataraft-schemas/"]);
    expect([box.read(".dataraft-schemas/spec.json"), box.read(".vscode/settings.json")]).toEqual([
      schema,
      "// mine\n{}",
    ]);
  });
});
