import fc from "fast-check";
import { expect, test } from "vitest";
import * as dataraft from "../../src/index.js";
import { DAY, failures, productIn, Sandbox } from "../support/sandbox.js";

const COLUMNS = { v: "integer", s: "string" };

function project(vars, fields = {}, columns = COLUMNS) {
  return new Sandbox().write("dataraft.yaml", `vars: ${vars}`).product("v,s\n1,a\n2,b\n3,c\n", columns, fields);
}

async function call(box, vars, operation, ...args) {
  const loaded = await dataraft.loadProject(box.root, { vars });
  try {
    return await dataraft[operation](loaded, ...args);
  } finally {
    loaded.close();
  }
}

const problems = async (box) => (await box.diagnostics()).map(({ message }) => message);

test("a variable is a value in SQL, and is recorded", async () => {
  const box = project("{ least: 2, skip: x }", { recipe: [{ filter: "v >= $least and s <> $skip" }] });
  expect((await box.publish()).rows).toBe(2);
  const report = await box.json(["publish", "t", "--var", "least=3", "--var", "skip=x' or '1' = '1"]);
  expect([productIn(report).rows, report.vars]).toEqual([1, { least: 3, skip: "x' or '1' = '1" }]);
  expect(JSON.parse(box.read("releases/t/v000002/manifest.json")).vars).toEqual(report.vars);
});

test("an override needs a declared name, and keeps the declared type", async () => {
  const box = project("{ least: 2, day: 2026-01-01, codes: [1, 2], on: true }");
  for (const [vars, message] of [
    [{ lest: 3 }, "No variable is called lest."],
    [{ least: "1 or true" }, "The variable least must be a number."],
    [{ least: [1] }, "The variable least must be a number."],
    [{ day: "2026-02-30" }, "The variable day must be a date such as 2026-10-02."],
    [{ on: "yes" }, "The variable on must be true or false."],
    [{ codes: "1,2" }, "The variable codes must be a list such as [a, b]."],
    [{ codes: "[1, a]" }, "The variable codes must be a number."],
  ])
    await expect(dataraft.loadProject(box.root, { vars })).rejects.toMatchObject({ kind: "usage", message });
});

test("each type keeps its exact value", async () => {
  const mutate = {
    day: "$day + 1",
    quoted: "typeof($quoted)",
    rate: "$rate::varchar",
    big: "$big",
    minus: "1 -$minus",
    code: "$code",
    on: "not $ON",
    found: "s in $names and s in ($names) and list_contains($names, s)",
    text: "'$day' || $$ $day $$ || e'\\'$day' /* /* */ ' */ || $code -- $nothing",
  };
  const vars = `{ day: 2026-01-31, quoted: "2026-01-31", rate: 1.10, big: 9007199254740993, minus: -1, code: 007, on: true, names: [a, c] }`;
  const recipe = [{ mutate }, { select: Object.keys(mutate) }];
  const types = { day: "date", big: "integer", minus: "integer", on: "boolean", found: "boolean" };
  const columns = Object.fromEntries(Object.keys(mutate).map((name) => [name, types[name] ?? "string"]));
  expect((await project(vars, { recipe }, columns).accepted()).map(Object.values)[0]).toEqual([
    "2026-02-01",
    "VARCHAR",
    "1.10",
    "9007199254740993",
    "2",
    "007",
    "false",
    "true",
    "$day $day '$day007",
  ]);
});

test("any text stays the same text, in a recipe and in a database's query", async () => {
  const parts = [
    "'",
    '"',
    "\\",
    "--",
    "/*",
    "$$",
    "$a0",
    "{a0}",
    "${HOME}",
    "{business_date}",
    "$business_date",
    "\n",
    ";",
    "é",
  ];
  const text = fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 6 }).map((some) => `<${some.join("")}>`);
  const texts = fc.sample(text, { seed: 17, numRuns: 40 });
  const rows = texts.map((_, index) => `(${index}, $a${index})`).join(", ");
  const box = new Sandbox();
  const { DuckDBInstance } = await import("@duckdb/node-api");
  (await DuckDBInstance.create(box.path("empty.duckdb"))).closeSync();
  box.write(
    "dataraft.yaml",
    JSON.stringify({ vars: Object.fromEntries(texts.map((one, index) => [`a${index}`, one])) }),
  );
  box.spec("Product", "t", {
    source: { duckdb: "empty.duckdb", query: `select * from (values ${rows}) as x(v, s)` },
    recipe: [{ sql: `select v, data.s, y.s as again from data join (values ${rows}) as y(v, s) using (v) order by v` }],
    contract: { columns: { ...COLUMNS, again: "string" } },
  });
  expect((await box.accepted()).map(({ s, again }) => [s, again])).toEqual(texts.map((one) => [one, one]));
});

test("a value is never a table, or the position of a column", async () => {
  const sql = "select v, s from data order by $one, v desc limit $one";
  const box = project("{ one: 1, name: data }", { recipe: [{ sql }] });
  expect(await box.accepted()).toEqual([{ v: "3", s: "c" }]);
  box.product(undefined, COLUMNS, { recipe: [{ sql: "select * from $name" }] });
  expect((await box.diagnostics()).map(({ code }) => code)).toEqual(["sql-syntax"]);
});

test("only the products that use a variable get a new release when it changes", async () => {
  const box = project("{ least: 1, unused: 1 }", { contract: { quality: [{ check: "v >= $least", action: "warn" }] } });
  box.product("v,s\n1,a\n", COLUMNS, { id: "u" });
  box.spec("Product", "w", { source: { product: "t" }, contract: { columns: COLUMNS } });
  const publish = (vars) => call(box, vars, "publish", { select: ["t", "u", "w"], businessDate: DAY });
  const statuses = (report) => ["t", "u", "w"].map((id) => productIn(report, id).status);
  await publish({});
  expect(statuses(await publish({ unused: 2, least: "1" }))).toEqual(["cached", "cached", "cached"]);
  const report = await publish({ least: 2 });
  expect(statuses(report)).toEqual(["published", "cached", "published"]);
  expect(failures(productIn(report), "warning")).toEqual({ "v >= $least": 1 });
});

test("stored SQL keeps its values", async () => {
  const incremental = { strategy: "merge", delete_when: "s = $gone" };
  const box = project("{ gone: b, factor: 10 }", { key: "v", incremental });
  box.spec("Metric", "m", { product: "t", value: "sum(v) * $factor", approved: true });
  await box.publish();
  const frozen = await call(box, { factor: 100 }, "freezeReport", "r", { metrics: ["m"] });
  expect(frozen.metrics[0].values).toEqual([{ value: "400" }]);
  box.write("dataraft.yaml", "vars: { gone: c, factor: 1 }");
  expect((await box.call("verifyReport", "r")).verified).toBe(true);
  expect((await box.call("verify", { rebuild: true })).releases).toMatchObject([{ status: "verified", rebuilt: true }]);
});

test("{name} is filled in in settings and keys, and other braces stay", async () => {
  const box = new Sandbox().write("in/{x}/{dir}.csv", "title\nv,s\n1,a\n");
  box.write("dataraft.yaml", 'vars: { dir: in, n: 1, col: s, L: x, kinds: [a, b] }\nreleases: "{dir}-store"');
  box.write(
    "specs/t.yaml",
    String.raw`kind: Product
id: t
source: { file: "{dir}/{x}/{dir}.csv", skip: {n} }
contract: { columns: { v: integer, "{col}": { type: string, enum: "{kinds}", pattern: '\p{L}{1}' } } }
outputs: [{ id: p, target: { file: "\x7Bdir}/{n}-{business_date}.csv" } }]`,
  );
  box.write("in/{x}/in.csv", "title\nv,s\n1,a\n");
  expect((await box.publish()).status).toBe("published");
  expect([box.read(`{dir}/1-${DAY}.csv`), box.exists("in-store/t")]).toEqual(["v,s\n1,a\n", true]);
});

test("a value in a URL's parameter is encoded", async () => {
  const box = new Sandbox().write("dataraft.yaml", 'vars: { q: "a&b=${KEY}", path: v1/rows }');
  box.spec("Product", "t", { source: { http: "http://127.0.0.1/{path}?q={q}" }, contract: { columns: COLUMNS } });
  const loaded = await dataraft.loadProject(box.root);
  loaded.close();
  expect(loaded.graph.product("t").definition.source).toEqual({ http: "http://127.0.0.1/v1/rows?q=a%26b%3D${KEY}" });
});

test("mistakes are reported", async () => {
  const box = project("{ least: 2, folder: '', unset: null, release: 1, nested: { a: 1 } }", {
    recipe: [{ filter: "v > $lest" }, { filter: "s = '{least}'" }, { filter: "v > $unset" }],
    outputs: ["{foldr}/a.csv", "{folder}/b.csv"].map((file, index) => ({ id: `p${index}`, target: { file } })),
  });
  box.write("dataraft.yaml", `${box.read("dataraft.yaml")}\nhooks: { failed: [sh, -c, "echo {least}"] }`);
  expect(await problems(box)).toEqual([
    "A variable cannot be called release.",
    "The variable nested cannot hold this value.",
    "{least} is not filled in in a script.",
    "Unknown variable $lest.",
    "{least} is not filled in in SQL.",
    "The variable unset has no value.",
    "Unknown variable {foldr}.",
    "folder is empty, so this path would start at /.",
  ]);
});

test("a diagnostic points at the written SQL", async () => {
  const box = project("{ long: vv vv vv vv }", {
    recipe: [{ select: ["v", "s"] }, { filter: "s <> $long and vv > 0" }],
  });
  const [{ excerpt, column, length }] = await box.diagnostics();
  expect(excerpt.slice(column - 1, column + length + 3)).toBe("vv > 0");
});

test("macros and shared rules take variables, and have them in their fingerprint", async () => {
  const quality = [{ use: "within", with: { column: "v", most: "$most" }, name: "small", action: "warn" }];
  const box = project("{ factor: 2, most: 4 }", { recipe: [{ mutate: { v: "scaled(v)" } }], quality });
  box.spec("Macro", "scaled", { args: ["x"], sql: "x * $factor" });
  box.spec("Rule", "within", { args: ["column", "most"], check: "column <= most" });
  expect(failures(await box.publish(), "warning")).toEqual({ small: 1 });
  const again = productIn(await call(box, { factor: 3 }, "publish", { select: ["t"], businessDate: DAY }));
  expect([again.status, failures(again, "warning")]).toEqual(["published", { small: 2 }]);
});

test("the values are portable to Trino", async () => {
  const filter = "s in $names and s like $like and v % $n > $rate and $on and $business_date > $day";
  const box = project('{ names: [a, b], like: "a%", n: 2, rate: -0.5, on: true, day: 2026-01-01 }', {
    source: { columns: COLUMNS },
    recipe: [{ filter }, { sql: "select v, s from data order by v, s limit $n" }],
  });
  const engine = "engine: { trino: http://127.0.0.1, catalog: lake, schema: x }";
  expect(await problems(box.write("dataraft.yaml", `${box.read("dataraft.yaml")}\n${engine}`))).toEqual([]);
});

test("a variable that only another environment sets is an error, and never literal braces", async () => {
  const box = project("{}\nenvironments: { prod: { vars: { out: live } }, dev: {} }", {
    outputs: [{ id: "p", target: { file: "{out}/t.csv" } }],
  });
  await expect(dataraft.loadProject(box.root, { env: "dev" })).rejects.toMatchObject({
    diagnostics: [{ message: expect.stringContaining("The variable out has no value.") }],
  });
  (await dataraft.loadProject(box.root, { env: "prod" })).close();
});
