import fc from "fast-check";
import { expect, test } from "vitest";
import { parseType, typeName } from "../../src/types/column-type.js";
import { columnTypeFor, engineType } from "../../src/types/engine-types.js";
import { failures, nullable, Sandbox } from "../support/sandbox.js";

const ITEMS = "list<struct<sku: string, price: decimal(6,2)>>";

function fromLines(lines, columns, fields = {}) {
  return new Sandbox().product(`${lines.join("\n")}\n`, columns, { file: "t.jsonl", ...fields });
}

async function query(project, sql) {
  return (await project.call("query", sql)).rows;
}

/** Each value as it is written again, or undefined if it fails its type. */
async function converted(type, values) {
  const lines = values.map((value, id) => `{"id": ${id}, "v": ${value}}`);
  const project = fromLines(lines, { id: "integer", v: nullable(type) });
  await project.check();
  const failed = (await project.failingRows()).map(([, row]) => row - 1);
  const fitting = values.flatMap((_, id) => (failed.includes(id) ? [] : id));
  project.write("t.jsonl", `${fitting.map((id) => lines[id]).join("\n")}\n`);
  await project.check("t", { out: project.path("out.jsonl") });
  const written = project.read("out.jsonl").split("\n");
  return values.map((_, id) => written[fitting.indexOf(id)]?.replace(/^\{"id":\d+,"v":|\}$/g, ""));
}

async function expectConversions(type, cases) {
  const results = await converted(
    type,
    cases.map(([value]) => value),
  );
  expect(cases.map(([value], index) => [value, results[index]])).toEqual(cases.map(([value, to]) => [value, to]));
}

test("a list of structs stays nested and exact from a file to a consumer", async () => {
  const project = fromLines(['{"items": [{"sku": "007", "price": 1.10}, {"price": 2, "sku": "b"}]}'], { items: ITEMS });
  project.spec("Product", "u", {
    source: { product: "t" },
    recipe: [{ mutate: { n: "len(items)", first: "items[1]" } }],
    contract: { columns: { items: "string", n: "integer", first: "struct<price: decimal(4,1), sku: integer>" } },
  });
  await project.publish({ id: "+u" });
  expect(await query(project, "from u")).toEqual([
    ['[{"sku":"007","price":1.10},{"sku":"b","price":2.00}]', "2", '{"price":1.1,"sku":7}'],
  ]);
  project.edit("t.jsonl", "1.10", "1.15");
  expect(failures(await project.check("u"))).toEqual({ "type:first": 1 });
});

test("a value fits only if nothing inside it is lost", async () => {
  await expectConversions('list<struct<n: decimal(30,20), "a/b ~": string>>', [
    ['[{"n": 0.12345678901234567891}]', '[{"n":0.12345678901234567891,"a/b ~":null}]'],
    ['[{"a/b ~": 1.10}, null, {}]', '[{"n":null,"a/b ~":"1.10"},null,{"n":null,"a/b ~":null}]'],
    ['[{"a/b ~": "#1 \\" 2#"}, {"a/b ~": ""}]', '[{"n":null,"a/b ~":"#1 \\" 2#"},{"n":null,"a/b ~":""}]'],
    ['[{"a/b ~": {"x": [1.10, "2"]}}]', '[{"n":null,"a/b ~":"{\\"x\\":[1.10,\\"2\\"]}"}]'],
    ['[{"a/b ~": "\\u0301é👍🏽\\u0000\\u0600"}]', '[{"n":null,"a/b ~":"\u0301é👍🏽\\u0000\u0600"}]'],
    ["[]", "[]"],
    ["null", "null"],
    ['"[]"', "[]"],
    ['[{"n": 0.123456789012345678912}]'],
    ['[{"n": ""}]'],
    ['[{"n": 1, "other": 2}]'],
    ['[{"n": 1, "n": 2}]'],
    ['[{"n": [1]}]'],
    ["[1]"],
    ["{}"],
    ["1"],
    ['"[{},]"'],
    ['"text"'],
  ]);
});

test("every scalar type is read inside a struct", async () => {
  const type = "struct<i: integer, f: number, b: boolean, d: date, t: time, l: datetime, z: timestamp, j: json>";
  const all =
    '{"i":9007199254740993,"f":0.1,"b":true,"d":"2026-10-02","t":"13:00:00","l":"2026-03-29T02:30:00.5","z":"2026-10-02T11:00:00Z","j":{"a":[1.10,"1",1e400]}}';
  const failing = ['"i":1.5', '"f":9007199254740993', '"b":2', '"d":"02/10/26"', '"l":"2026-03-29T02:30:00Z"'];
  await expectConversions(type, [[all, all], ...failing.map((member) => [`{${member}}`])]);
});

test("json keeps its digits, its strings and the order of its keys", async () => {
  await expectConversions("json", [
    ['{"b": 1.10, "a": [0.12345678901234567890123, "x y"]}', '{"b":1.10,"a":[0.12345678901234567890123,"x y"]}'],
    ['"123"', '"123"'],
    ["123", "123"],
    ['"not json"', '"not json"'],
    ["null", "null"],
  ]);
  const project = new Sandbox().product('j\n"[1, 2]"\nNaN\n"[1,]"\ntext\n', { j: "json" });
  expect(failures(await project.check())).toEqual({ "type:j": 3 });
});

test("a datetime has no zone, and refuses an offset", async () => {
  const project = new Sandbox().write("dataraft.yaml", "timezone: Europe/Berlin\n");
  project.product("at\n2026-03-29 02:30:00\n2026-10-02\n13 Oct 2026 2:30 PM\n", {
    at: { type: "datetime", min: "2026-01-01" },
  });
  expect(await project.acceptedText()).toBe("at\n2026-03-29T02:30:00\n2026-10-02T00:00:00\n2026-10-13T14:30:00\n");
  const unfit = ["2026-03-29T02:30:00Z", "2026-03-29 02:30+01:00", "13 Oct 2026 14:30:00 GMT", "2026-02-30 00:00:00"];
  project.write("t.csv", `at\n${unfit.join("\n")}\n2026-10-02 00:00:00.0000001\n`);
  expect(failures(await project.check())).toEqual({ "type:at": 5 });
  project.product("at\n02.10.2026 13:00\n", { at: "datetime" }, { source: { timestamp_format: "%d.%m.%Y %H:%M" } });
  expect(await project.acceptedText()).toBe("at\n2026-10-02T13:00:00\n");
});

test.each([
  ["[1.5]", "list<integer>"],
  ["['nan'::double]", "list<number>"],
  ["{a: 1, b: 2}", "struct<a: integer>"],
  ["[1]", "struct<a: integer>"],
  ["[[1]]", "list<integer>"],
  ["[1]", "integer"],
  ["timestamptz '2026-10-02 00:00:00Z'", "datetime"],
  ["timestamp_ns '2026-10-02 00:00:00.000000001'", "datetime"],
  ["map {'a': 1.25}", "struct<a: decimal(3,1)>"],
])("a recipe's %s does not fit %s", async (sql, type) => {
  const project = new Sandbox().product("v\n1\n", { v: "integer", w: type }, { recipe: [{ mutate: { w: sql } }] });
  expect(failures(await project.check())).toEqual({ "type:w": 1 });
});

const ROW = '{"id":1,"items":[{"sku":"a,\\"b","price":1.10},null],"j":{"n":1.10},"at":"2026-03-29T02:30:00"}';
const COLUMNS = { id: "integer", items: ITEMS, j: "json", at: "datetime" };

test("every port gives the values back", async () => {
  const files = ["csv", "jsonl", "parquet", "xlsx"].map((format) => ({ file: `out/t.${format}` }));
  const targets = [...files, { duckdb: "out/t.duckdb", table: "t" }];
  const project = fromLines([ROW], COLUMNS, { outputs: targets.map((target, at) => ({ id: `p${at}`, target })) });
  expect((await project.publish()).status).toBe("published");
  expect((await project.edit("t.jsonl", '"id":1', '"id":2').publish()).status).toBe("published");
  const reader = new Sandbox();
  for (const { file, duckdb, table } of targets) {
    const source = file ? { file: project.path(file) } : { duckdb: project.path(duckdb), table };
    await reader
      .spec("Product", "t", { source, contract: { columns: COLUMNS } })
      .check("t", { out: reader.path("o.jsonl") });
    expect(reader.read("o.jsonl"), file).toBe(project.read("t.jsonl"));
    reader.remove("o.jsonl");
  }
});

test.each(["merge", "history"])("%s, diff and profile compare nested values", async (incremental) => {
  const other = ROW.replace('"id":1', '"id":2');
  const project = fromLines([ROW, other], COLUMNS, { key: "id", incremental });
  await project.publish({ businessDate: "2026-10-01" });
  await project.write("t.jsonl", `${ROW}\n${other.replace("1.10}", "1.11}")}\n`).publish();
  const prices = await query(project, "select id, items[1].price from t order by all");
  expect(prices).toEqual([["1", "1.10"], ...(incremental === "history" ? [["2", "1.10"]] : []), ["2", "1.11"]]);
  expect(JSON.stringify(await project.call("diff", "t"))).toContain("1.11");
  expect(JSON.stringify(await project.call("profile", "t@v2"))).toContain(ITEMS);
});

test("a SQL product infers nested types, and query writes any nested value exactly", async () => {
  const project = fromLines([ROW], COLUMNS);
  project.write(
    "specs/u.sql",
    "select list(items[1]) as firsts, [sum(id)] as sums, map {1: 1.10} as m, max(t.at) as latest from t",
  );
  await project.publish({ id: "+u" });
  expect(await query(project, "select firsts[1].price, sums, m, latest, (1.10, 'a'), [2::hugeint] from u")).toEqual([
    ["1.10", "[1]", '{"1":1.10}', "2026-03-29T02:30:00", '[1.10,"a"]', "[2]"],
  ]);
});

test("earlier dates are converted when a list's type changes", async () => {
  const project = fromLines(['{"v": [1.5]}'], { v: "list<decimal(3,1)>" }, { incremental: "append" });
  await project.publish({ businessDate: "2026-10-01" });
  const changed = { file: "t.jsonl", incremental: "append", contract: { version: "2.0.0" } };
  expect((await project.product('{"v": [2]}\n', { v: "list<integer>" }, changed).publish()).status).toBe("blocked");
  await project.product(undefined, { v: "list<decimal(4,2)>" }, changed).publish();
  expect(await query(project, "from t order by all")).toEqual([["[1.50]"], ["[2.00]"]]);
});

test("a cell's text can be split into a list", async () => {
  const recipe = [{ mutate: { tags: "string_split(tags, ';')" } }];
  const project = new Sandbox().product("tags\na;b\n", { tags: "list<string>" }, { recipe });
  expect((await project.diagnostics())[0].remedy).toContain("declare it as string");
  project.product(undefined, { tags: "list<string>" }, { recipe, source: { columns: { tags: "string" } } });
  expect(await project.accepted()).toEqual([{ tags: '["a","b"]' }]);
});

test("a product test gives and expects nested values as JSON text", async () => {
  const row = { id: 1, items: '[{"sku": "a", "price": 1.1}]', j: '{"n": 1.10}', at: "2026-03-29 02:30" };
  const project = fromLines([], COLUMNS).spec("Test", "x", {
    product: "t",
    given: { t: [row] },
    expect: { rows: [row] },
  });
  await project.cli("test");
});

test("validate refuses a wrong type or setting, and these types on Trino", async () => {
  const tooDeep = `${"list<".repeat(11)}integer${">".repeat(11)}`;
  const wrong = ["list", "list<>", "struct<>", "struct<a: date, A: date>", "list<integer, string>", tooDeep];
  expect(wrong.filter(parseType)).toEqual([]);
  const project = fromLines([], { a: "list<int>", b: { type: "json", enum: ["1"] }, c: ITEMS }, { key: "c" });
  const codes = async () => (await project.diagnostics()).map(({ code }) => code).sort();
  expect(await codes()).toEqual(["conflicting-settings", "unknown-type", "unused-setting"]);
  project
    .product("", COLUMNS)
    .write("dataraft.yaml", "engine: { trino: 'http://127.0.0.1:1', catalog: c, schema: s }\n");
  expect(await codes()).toEqual(Array(3).fill("unsupported-on-engine"));
});

test("a type at the depth limit is converted", async () => {
  const value = `${'[{"a":'.repeat(5)}1.10${"}]".repeat(5)}`;
  const type = `${"list<struct<a: ".repeat(5)}decimal(3,2)${">>".repeat(5)}`;
  await expectConversions(type, [[value, value], [value.replace("1.10", "1.105")]]);
});

test("a type survives its own name and the engine's", () => {
  const { type } = fc.letrec((tie) => ({
    type: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(...["string", "decimal(6,2)", "datetime", "timestamp", "json"].map(parseType)),
      tie("type").map((item) => ({ kind: "list", item })),
      fc
        .uniqueArray(fc.tuple(fc.stringMatching(/^[a-c "'<>(),:[\]]{1,4}$/), tie("type")), {
          minLength: 1,
          maxLength: 3,
          selector: ([name]) => name,
        })
        .map((fields) => ({ kind: "struct", fields: fields.map(([name, inner]) => ({ name, type: inner })) })),
    ),
  }));
  const survives = fc.property(type, (one) => {
    expect([parseType(typeName(one)), columnTypeFor(engineType(one))]).toEqual([one, one]);
  });
  fc.assert(survives, { seed: 4 });
});

test.each(["j ->> 'p'", "j -> 'p'", "j.p", "j['p']", "json_extract_string(j, '$.p')", "j::text ->> 'p'"])(
  "%s fails where it would round a number",
  async (sql) => {
    const read = (number) =>
      fromLines(
        [`{"j": {"p": 1.5, "n": 123456789012345678901, "s": "0.12345678901234567891"}}`, `{"j": {"p": ${number}}}`],
        { p: "string" },
        { recipe: [{ mutate: { p: `cast(${sql} as varchar)` } }, { select: ["p"] }] },
      ).check();
    expect(JSON.stringify(await read("12345678901234567.89"))).toContain("j has a number with more digits");
    for (const double of [
      "0.30000000000000004",
      "0.10000000000000001",
      "-1.2345678901234568e-5",
      "1.50000000000000000000",
    ])
      expect((await read(double)).status).toBe("completed");
  },
);

test("from_json reads a long number exactly, and a query may pass it on", async () => {
  const sql = `select from_json(j, '{"p": "decimal(22,2)"}').p as p, data.j from data`;
  const line = `{"j": {"p": 12345678901234567.89}}`;
  const project = fromLines([line], { p: "decimal(22,2)", j: "json" }, { recipe: [{ sql }] });
  await project.publish();
  expect(await query(project, "select p::text, j::text from t")).toEqual([
    ["12345678901234567.89", '{"p":12345678901234567.89}'],
  ]);
});

test.each([
  [[{ lookup: { from: "prices", by: "id" } }, { mutate: { p: "j ->> 'p'" } }, { select: ["id", "p"] }]],
  [[{ sql: "select id, j ->> 'p' as p from data join prices using (id)" }]],
])("a long number is also found in another table: %j", async (recipe) => {
  const project = new Sandbox()
    .product(
      `{"id": 1, "j": {"p": 12345678901234567.89}}\n`,
      { id: "integer", j: "json" },
      { id: "prices", file: "p.jsonl" },
    )
    .product("id\n1\n", { id: "integer", p: "string" }, { recipe });
  expect(JSON.stringify(await project.check())).toContain("j has a number with more digits");
});
