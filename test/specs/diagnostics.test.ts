import { mkdirSync } from "node:fs";
import { Ajv } from "ajv";
import { describe, expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { schemas } from "../../src/spec/schema/index.js";
import { Sandbox } from "../support/sandbox.js";

const HEAD = "kind: Product\nid: t\nsource: { file: t.csv, columns: { a: integer, s: string }, extra: ignore }\n";
const CONTRACT = "contract: { columns: { a: integer, s: string } }\n";

async function problems(text) {
  const found = await new Sandbox().write("specs/t.yaml", text).diagnostics();
  return found.map(({ line, column, message, remedy }) => `${line}:${column} ${message} ${remedy}`);
}

test("a diagnostic has its place, an excerpt and a remedy", async () => {
  const project = new Sandbox().insurance().edit("specs/payment_totals.yaml", "paid >= 0", "0 <= payd");
  const { stderr, stdout } = await project.cli("validate", { code: 2 });
  expect(stdout).toBe("");
  expect(stderr).toMatchInlineSnapshot(`
    "specs/payment_totals.yaml:18:17: error: There is no column payd here.
     18 |   - check: 0 <= payd
        |                 ^^^^
        = Did you mean paid?

    The specs have 1 problem.
    "
  `);
});

test("all problems come out in one pass, even within one document", async () => {
  expect(
    await problems(`${HEAD}recipe:
  - mutat: { b: a + 1 }
  - filter: bb > 0
  - mutate: { c: nope(a), d: c + 1 }
  - select: [a, ss]
contract:
  key: aa
  columns: { a: intger, ss: string }
qualty:
  - { check: a >, action: warm }
  - { check: a > 0, threshold: 5 }
policies: [absent]
`),
  ).toMatchInlineSnapshot(`
    [
      "5:5 Unknown key mutat. Did you mean mutate?",
      "6:13 There is no column bb here. Did you mean b?",
      "7:18 There is no function or type nope. See DuckDB's list of functions.",
      "10:8 The key aa is not a column. Did you mean a?",
      "11:17 Unknown type intger. Did you mean integer?",
      "12:1 Unknown key qualty. Did you mean quality?",
      "13:16 This SQL does not parse: it ends too early. Check its brackets and quotes. Text takes 'single quotes'; a column that is a keyword takes "double quotes".",
      "13:27 action cannot be "warm". Did you mean warn?",
      "14:32 threshold must be a share such as 1% or a count such as 5 rows. How many of the rows checked may fail: 1% or 5 rows. Default: 0.",
      "15:12 No Policy is called absent. Define it in a document with kind: Policy.",
    ]
  `);
});

test.each([
  ["contract: { columns: { a: decimal(12,2), s: string } }", 'Quote it: "decimal(12,2)"'],
  [`${CONTRACT}recipe: [{ mutate: { a: coalesce(a, nullif(a, 1), 0) } }]`, 'Quote it: "coalesce(a, nullif(a, 1), 0)"'],
  ["contract: { columns: { a: int, s: string } }", "Did you mean integer?"],
  ["contract: { columns: { a: decimal, s: string } }", "decimal(p,s)"],
  ["contract: { columns: { a: { type: integer, min: x }, s: string } }", "x is not a value of the type integer"],
  ["contract: { columns: { a: { type: integer, min: 10, max: 9 }, s: string } }", "min is above max"],
  ["contract: { columns: { a: { type: integer, pattern: x }, s: string } }", "pattern does not apply"],
  ["contract: { columns: { a: integer, s: { type: string, pattern: '(?=x)' } } }", "not a regular expression"],
  ["contract: { key: a, columns: { a: { type: integer, nullable: true }, s: string } }", "in the key"],
  ["contract: { columns: { a: integer, s: string, S: string } }", "differ only by case"],
  ["contract: { columns: { a: { type: integer, references: t.s }, s: string } }", "Give both the same type"],
  ["contract: { columns: { a: integer } }", "gives s, which the contract does not have"],
  ["contract: absent", "No Contract is called absent"],
  ["outputs: [{ id: p }]", "needs a contract of its own"],
  [`${CONTRACT}${CONTRACT}`, "The key contract is repeated"],
  [`${CONTRACT}quality: [{ check: a > 0 }, { check: a > 0 }]`, "Two rules are called a > 0"],
  [`${CONTRACT}quality: [{ name: schema, check: a > 0 }]`, "built-in check"],
  [`${CONTRACT}quality: [{ check: a }]`, "must be true or false"],
  [`${CONTRACT}quality: [{ check: s = active }]`, "Text needs single quotes: 'active'"],
  [`${CONTRACT}quality: [{ check: sum(a) > 0 }]`, "Use assert"],
  [`${CONTRACT}quality: [{ assert: a > 0 }]`, "or use check"],
  [`${CONTRACT}quality: [{ check: a > 0, assert: true }]`, "exactly one of"],
  [`${CONTRACT}quality: [{ check: a > 0, action: quarantine }]`, "needs a threshold"],
  [`${CONTRACT}quality: [{ check: a > 0, threshold: 101% }]`, "a share such as 1%"],
  [`${CONTRACT}quality:\n  - check: !starts_with(s, 'x')`, "not valid YAML"],
  [`${CONTRACT}quality: [{ sql: select nope from data }]`, "no column nope"],
  [`${CONTRACT}recipe: [{ mutate: { a: sum(a) } }]`, "Add over ()"],
  [`${CONTRACT}recipe: [{ mutate: { a: sum(s) over () } }]`, "give it one under the input's columns"],
  [`${CONTRACT}recipe: [{ summarise: { by: s, columns: { a: a } } }]`, "outside an aggregate"],
  [`${CONTRACT}recipe: [{ filter: a > 0, distinct: true }]`, "a dash of its own"],
  [`${CONTRACT}recipe: [{ rename: { a: b } }, { rename: { a: b } }]`, "The new name comes first"],
  [`${CONTRACT}recipe: [{ rename: { a: s } }, { mutate: { s: "'x'" } }]`, "already a column a"],
  [`${CONTRACT}recipe: [{ sql: "select a, s, a from data" }]`, "The column a is repeated"],
  [`${CONTRACT}recipe: [{ sql: "from t" }]`, "t -> t"],
  [
    `${CONTRACT}inputs: { x: { file: x.csv, columns: { k: string }, extra: ignore } }\nrecipe: [{ lookup: { from: x, by: { a: k }, columns: [] } }]`,
    "a is integer here, but k is string in x",
  ],
  [
    `${CONTRACT}inputs: { x: { file: x.csv, columns: { a: integer, s: string } } }\nrecipe: [{ lookup: { from: x, by: a } }]`,
    "Both sides have a column s",
  ],
  [
    `${CONTRACT}inputs: { x: { file: x.csv, columns: { a: string } } }\nrecipe: [{ union: x }]`,
    "a is integer here, but string in x",
  ],
  [`${CONTRACT}inputs: { x: { flie: x.csv } }`, "Did you mean file?"],
  [`${CONTRACT}inputs: { data: { file: x.csv } }`, "cannot be called data"],
  [`${CONTRACT}inputs: { x: { file: x.csv, sheet: 1 } }`, "sheet does not apply to csv"],
  [`${CONTRACT}inputs: { x: { file: x.xls } }`, "Save the workbook as .xlsx"],
  [`${CONTRACT}inputs: { x: { file: "{busines_date}.csv" } }`, "Did you mean {business_date}?"],
  [`${CONTRACT}inputs: { x: { file: x.csv, encoding: klingon } }`, "Unknown encoding"],
  [`${CONTRACT}inputs: { x: { file: x.csv, date_format: DD/MM/YYYY } }`, "not a strftime format"],
  [`${CONTRACT}inputs: { x: { file: x.csv, date_format: "%d/%M/%Y" } }`, "lacks the year, the month"],
  [`${CONTRACT}outputs: [{ id: p, target: { file: ./t.csv } }]`, "an input of t"],
  [
    `${CONTRACT}inputs: { x: { file: "in/*.csv" } }\noutputs: [{ id: p, target: { file: "in/{business_date}.csv" } }]`,
    "an input of t",
  ],
  [
    `${CONTRACT}outputs: [{ id: p, target: { file: "o/{business_date}.csv" } }, { id: q, target: { file: o/2026-01-01.csv } }]`,
    "also the target of t.p",
  ],
  [`${CONTRACT}outputs: [{ id: p, target: { file: releases/t/x.csv } }]`, "releases folder"],
  [
    `${CONTRACT}outputs: [{ id: p, sla: { available_by: "09:00", timezone: Europe/Berln } }]`,
    "Did you mean Europe/Berlin?",
  ],
  [`${CONTRACT}outputs: [{ id: p, sla: { available_by: "09:00", refresh: weekly } }]`, "Add weekday"],
  [`${CONTRACT}policies: [{ schema: { requierd: [owner] } }]`, "not a JSON Schema"],
  [`${CONTRACT}policies: [{ when: publish }]`, "requires nothing"],
  [`${CONTRACT}---\nkind: Product\nid: T\nsource: { file: t.csv }\n${CONTRACT}`, "already defined"],
  [`${CONTRACT}---\nkind: Polcy\nid: p\nrequire: owner`, "Did you mean Policy?"],
  [`${CONTRACT}quality:\n\t- check: a > 0`, "Indent with spaces"],
])("one mistake gives one diagnostic: %j", async (rest, expected) => {
  expect(await problems(`${HEAD}${rest}\n`)).toEqual([expect.stringContaining(expected)]);
});

test("a cycle is shown whole", async () => {
  const project = new Sandbox()
    .insurance()
    .edit("specs/portfolio.yaml", "product: policies", "product: monthly_performance");
  expect((await project.diagnostics()).map(({ message }) => message)).toContain(
    "These products form a cycle: monthly_performance -> portfolio -> monthly_performance.",
  );
});

test("a broken document leaves no dangling references behind it", async () => {
  const project = new Sandbox().insurance().edit("specs/brokers.yaml", "source: {", "source: [");
  expect((await project.diagnostics()).map(({ file }) => file)).toEqual(["specs/brokers.yaml"]);
});

test("scalars are taken as typed where text is meant", async () => {
  const project = new Sandbox()
    .write("t.csv", "c,2026,010\nNO,a,x\n010,b,x\n1.10,c,x\nnull,d,x\n")
    .write(
      "specs/t.yml",
      "\ufeffkind: Product\r\nid: t\r\nversion: 1.10\r\nsource: { file: t.csv }\r\ncontract:\r\n  columns:\r\n    c: { type: string, enum: [NO, 010, 1.10, null] }\r\n    2026: &s string\r\n    010: *s\r\n",
    );
  expect(await project.acceptedText()).toBe(project.read("t.csv"));
  expect((await project.check()).version).toBe("1.10");
});

test("anchors and merges work", async () => {
  const project = new Sandbox()
    .write("t.csv", "a,b\n1,\n")
    .write(
      "specs/t.yaml",
      "kind: Product\nid: t\nsource: { file: t.csv }\ncontract:\n  columns:\n    a: &n { type: integer, min: 1 }\n    b: { <<: *n, nullable: true }\n",
    );
  expect(await project.accepted()).toEqual([{ a: "1", b: "" }]);
});

test("SQL over columns that only the file can tell is bound in the run", async () => {
  const project = new Sandbox().product(
    "x\n1\n",
    { a: "integer" },
    { recipe: [{ mutate: { a: "length(y)" } }, { select: "a" }] },
  );
  expect(await project.diagnostics()).toEqual([]);
  const { status, checks } = await project.check();
  expect([status, checks.find(({ name }) => name === "schema").message]).toEqual([
    "blocked",
    expect.stringContaining("no column y"),
  ]);
  project.write("t.csv", "y\nabc\n");
  expect(await project.accepted()).toEqual([{ a: "3" }]);
  project.edit("specs/Product-t.yaml", "length(y)", "y + 1");
  expect((await project.cli("run", { code: 2 })).said).toContain("give it one under the input's columns");
});

test("the root is found from below, or from -C, and the folders can be moved", async () => {
  const project = new Sandbox().product("a\n1\n", { a: "integer" });
  project.write("defs/t.yaml", project.read("specs/Product-t.yaml")).remove("specs");
  project.write("dataraft.yaml", "specs: defs\nreleases: var/kept\nscratch: var/tmp\n");
  mkdirSync(project.path("x/y"), { recursive: true });
  await project.cli("run --out here.csv", { cwd: project.path("x/y") });
  expect(project.read("x/y/here.csv")).toBe("a\n1\n");
  await project.cli(["-C", project.path("x"), "publish", "t"], { cwd: new Sandbox().root });
  expect([project.exists("var/kept/t/v000001"), project.exists("releases"), project.list("var/tmp")]).toEqual([
    true,
    false,
    [],
  ]);
});

test("the published schemas accept the insurance specs, and describe every field", () => {
  const ajv = new Ajv({ strict: false });
  for (const [name, schema] of Object.entries(schemas)) ajv.addSchema(schema, `${name}.json`);
  const project = new Sandbox().insurance();
  const documents = project.list("specs").flatMap((name) => parseAllDocuments(project.read(`specs/${name}`)));
  expect(documents.map((document) => ajv.validate("spec.json", document.toJS()))).toEqual(Array(15).fill(true));
  expect(ajv.validate("spec.json", { kind: "Contract", id: "t" })).toBe(false);
  const undescribed = [];
  JSON.stringify({ ...schemas, spec: null }, (key, value) => {
    if (key === "properties") undescribed.push(...Object.keys(value).filter((name) => !value[name].description));
    return value;
  });
  expect(undescribed).toEqual([]);
});

describe("limits are refused within a small heap", () => {
  const laughs = Array.from({ length: 30 }, (_, level) => `a${level + 1}: &a${level + 1} [${`*a${level},`.repeat(9)}]`);
  const columns = Object.fromEntries(Array.from({ length: 2001 }, (_, index) => [`c${index}`, "string"]));
  test.each([
    ["size", `# ${"x".repeat(3 << 20)}`, "limited to 2 MiB"],
    ["aliases", `a0: &a0 x\n${laughs.join("\n")}`, "500,000 values"],
    ["an alias within itself", "a: &a [*a]", "64 levels"],
    ["brackets", `a: ${"[".repeat(500_000)}`, "64 levels"],
    ["dashes", `${"- ".repeat(100_000)}x`, "64 levels"],
    ["columns", JSON.stringify({ kind: "Contract", id: "c", columns }), "2,000 columns"],
    [
      "SQL depth",
      `${HEAD}${CONTRACT}quality: [{ check: "${"(".repeat(50_000)}true${")".repeat(50_000)}" }]`,
      "does not parse",
    ],
    ["SQL length", `${HEAD}${CONTRACT}quality: [{ check: "${"a + ".repeat(20_000)}1 > 0" }]`, "does not"],
  ])("%s", async (_, text, expected) => {
    const { stderr } = await new Sandbox()
      .write("specs/t.yaml", text)
      .cli("validate", { code: 2, env: { NODE_OPTIONS: "--max-old-space-size=300" } });
    expect(stderr).toContain(expected);
    expect(stderr.length).toBeLessThan(2000);
  });
});
