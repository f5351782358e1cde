import { DuckDBInstance } from "@duckdb/node-api";
import { expect, test } from "vitest";
import { checkNamed, nullable, Sandbox } from "../support/sandbox.js";

const LINE = '{"id": 1, "items": [{"sku": "a", "price": 1.10}, {"sku": "b"}]}\n';

function computing(recipe, columns, fields = {}) {
  return new Sandbox().product(LINE, columns, { file: "t.jsonl", recipe, ...fields });
}

test("JSON functions read a column without a type, and a string column gets its text as written", async () => {
  const values = {
    n: "json_array_length(items)",
    sku: "items ->> '$[0].sku'",
    first: "items[0] ->> 'sku'",
    chars: "len(items::text) - len(cast(items as text))",
    found: "items like '%1.10%'",
  };
  const recipe = [{ mutate: values }, { rename: { text: "items" } }, { drop: ["id"] }];
  const columns = { n: "integer", sku: "string", first: "string", chars: "integer", found: "boolean", text: "string" };
  expect(await computing(recipe, columns).accepted()).toEqual([
    { n: "2", sku: "a", first: "a", chars: "0", found: "true", text: '[{"sku": "a", "price": 1.10}, {"sku": "b"}]' },
  ]);
});

test.each([
  "select len(items) as n from data",
  "select items.length() as n from data where $business_date is not null",
  "with a as (select 'é' as e, items as x from data) select len(x -> 0) as n from a",
  "select len(items[1].sku::text) as n from data",
  "select len(items[id]::text) as n from data",
  "select len(items[1:2]) as n from data",
  "select count(*) as n from data where contains(items, 'a')",
  "select (select max(len(items)) from data) as n",
])("%s is refused, since a list would give another result", async (sql) => {
  const { message, remedy } = checkNamed(await computing([{ sql }], { n: "integer" }).check(), "schema");
  expect(message).toContain("json value");
  expect(remedy).toContain("Give the column a type");
});

const inputRule = (rule) => ({ contract: { allow_extra: true, columns: { id: "integer" }, quality: [rule] } });

test.each([
  ["the source's contract", (n) => ({ source: inputRule({ check: `${n} = 2` }), recipe: [{ select: ["id"] }] })],
  [
    "another input's contract",
    (n) => ({ inputs: { x: { file: "t.jsonl", ...inputRule({ assert: `max(${n}) = 2` }) } } }),
  ],
  [
    "the product, on another input",
    (n) => ({ inputs: { x: { file: "t.jsonl" } }, quality: [{ sql: `from x where ${n} <> 2` }] }),
  ],
])("len of a json column is refused in a rule of %s", async (_, fieldsOf) => {
  const run = (n) =>
    new Sandbox()
      .product(LINE, { id: "integer" }, { file: "t.jsonl", source: { extra: "ignore" }, ...fieldsOf(n) })
      .check();
  expect(checkNamed(await run("len(items)"), "schema").message).toContain("json value");
  expect((await run("json_array_length(items)")).status).toBe("completed");
});

test("a declared list is counted, and validate refuses len of a declared json column", async () => {
  const recipe = [{ mutate: { m: "id + 1", n: "len(items)" } }, { select: ["n"] }];
  const declared = (items) => computing(recipe, { n: "integer" }, { source: { columns: { id: "integer", items } } });
  expect(await declared("list<json>").accepted()).toEqual([{ n: "2" }]);
  expect(await declared("json").diagnostics()).toMatchObject([{ code: "type-mismatch" }]);
});

test("an extra column stays nested in a release, a port and a consumer", async () => {
  const fields = { contract: { allow_extra: true }, outputs: [{ id: "p", target: { file: "out/t.jsonl" } }] };
  const project = new Sandbox().product(undefined, { id: "integer" }, { file: "in/*.jsonl", ...fields });
  project
    .write("in/a.jsonl", LINE)
    .write("in/b.jsonl", '{"id": 2, "items": null, "mixed": [1]}\n{"id": 3, "mixed": "x"}\n');
  await project.publish();
  expect(project.read("out/t.jsonl").split("\n")).toEqual([
    '{"id":1,"items":[{"sku":"a","price":1.10},{"sku":"b"}],"mixed":null}',
    '{"id":2,"items":null,"mixed":"[1]"}',
    '{"id":3,"items":null,"mixed":"x"}',
    "",
  ]);
  await expect(project.call("query", "select len(items) from t")).rejects.toMatchObject({
    diagnostics: [{ code: "type-mismatch" }],
  });
  const contract = { columns: { n: nullable("integer") } };
  project.spec("Product", "u", {
    source: { product: "t" },
    recipe: [{ mutate: { n: "len(items)" } }, { select: ["n"] }],
    contract,
  });
  expect((await project.check("u")).status).toBe("blocked");
});

test("a delivery in which an extra nested column is empty leaves it nested in the table", async () => {
  const fields = { file: "t.jsonl", contract: { allow_extra: true }, incremental: "append" };
  const project = new Sandbox().product(LINE, { id: "integer" }, fields);
  await project.publish({ businessDate: "2026-10-01" });
  await project.write("t.jsonl", '{"id": 2, "items": null}\n').publish({ businessDate: "2026-10-02" });
  const { rows } = await project.call("query", "select typeof(items), json_array_length(items) from t order by id");
  expect(rows).toEqual([
    ["JSON", "2"],
    ["JSON", null],
  ]);
});

test("a struct's fields keep their Parquet ids when others are added or moved", async () => {
  const project = new Sandbox();
  const session = await (await DuckDBInstance.create()).connect();
  const idsWith = async (type, version) => {
    const fields = { file: "t.jsonl", contract: { version } };
    const { release } = await project.product('{"s": [{"a": 1, "b": 2}]}\n', { s: type }, fields).publish();
    const schema = `parquet_schema('${project.path(`releases/t/${release}/part-0.parquet`)}')`;
    return Object.fromEntries(
      (await session.runAndReadAll(`select name, field_id::int from ${schema} where field_id > 0`)).getRows(),
    );
  };
  const before = await idsWith("list<struct<a: integer, b: integer>>", "1.0.0");
  const after = await idsWith("list<struct<c: date, b: integer, a: integer>>", "2.0.0");
  expect(after).toMatchObject(before);
  expect(new Set(Object.values(after)).size).toBe(5);
});

test("a query with its own CTEs may not repeat an output name", async () => {
  const project = new Sandbox().product("v\n1\n", { v: "integer" });
  project.write("specs/u.sql", "with a as (select v from t) select v, v + 1 as v from a");
  expect(await project.diagnostics()).toMatchObject([{ code: "duplicate-name", file: "specs/u.sql" }]);
  project.write(
    "specs/u.sql",
    "with t as (select v from t where $business_date is not null) select v, v + 1 as v_1 from t;",
  );
  expect(await project.accepted("u")).toEqual([{ v: "1", v_1: "2" }]);
});
