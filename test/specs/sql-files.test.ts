import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { specsStamp } from "../../src/features/watch/stamps.js";
import { analyse } from "../../src/project/analyse.js";
import { folderSource, withBuffers } from "../../src/project/source.js";
import { failures, Sandbox } from "../support/sandbox.js";

function shop(query = "select id, v * 2 as v from t") {
  return new Sandbox().product("id,v\n1,10\n2,20\n", { id: "integer", v: "integer" }).write("specs/m/u.sql", query);
}

async function problems(project) {
  return (await project.diagnostics()).map(({ code, file, line, column }) => `${code} ${file}:${line}:${column}`);
}

test("a .sql file is a product, and the tables that it names are its inputs", async () => {
  const project = shop().write("specs/a.sql", "-- The total\nselect sum(v) as total from u; -- of all rows\n");
  expect(await project.accepted("a")).toEqual([{ total: "60" }]);
  expect((await project.call("inspect", "a")).definition.contract).toMatchObject({
    inferred: true,
    columns: { total: { type: "decimal(38,0)", nullable: true } },
  });
});

test("a query may read no table, and give no rows", async () => {
  const project = new Sandbox()
    .write("specs/a.sql", "select 1 as n, ';' as s")
    .write("specs/b.sql", "from a where n > 1");
  expect(await project.accepted("a")).toEqual([{ n: "1", s: ";" }]);
  expect(await project.publish({ id: "b" })).toMatchObject({ status: "published", rows: 0 });
});

test("a document of the same id adds inputs, rules, a contract and ports", async () => {
  const project = shop("select id, v * rate as v from t, rates")
    .write("rates.csv", "rate,unused\n3,x\n")
    .spec("Product", "u", {
      inputs: { rates: { file: "rates.csv", columns: { rate: "integer" } } },
      quality: [{ name: "small", check: "v < 50" }],
    });
  expect(failures(await project.check("u"))).toEqual({ small: 1 });
  const outputs = [{ id: "p", target: { file: "out.csv" } }];
  project.write("specs/m/u.sql", "select id from t").spec("Product", "u", { outputs });
  expect(await problems(project)).toEqual(["contract-required specs/Product-u.yaml:3:8"]);
  await project.spec("Product", "u", { outputs, contract: { columns: { id: "integer" } } }).publish({ id: "u" });
  expect(project.read("out.csv")).toBe("id\n1\n2\n");
});

test("a file that a step names is no product, wherever it is", async () => {
  const project = shop("select v + 1 as v from data")
    .write("sql/first.sql", "select v from t")
    .spec("Product", "w", { recipe: [{ sql: { file: "sql/first.sql" } }, { sql: { file: "specs/m/u.sql" } }] });
  expect((await project.call("validate")).products.map(({ id }) => id)).toEqual(["t", "w"]);
  expect(await project.accepted("w")).toEqual([{ v: "11" }, { v: "21" }]);
  project.remove("sql/first.sql");
  expect((await project.diagnostics()).map(({ code }) => code)).toEqual(["invalid-path"]);
});

test.each([
  ["select 'é' as v,\r\n  vv\r\nfrom t", "unknown-column specs/m/u.sql:2:3"],
  ["select v\nfrom tt", "unknown-id specs/m/u.sql:2:6"],
  ["select v\nfrom data", "unknown-table specs/m/u.sql:2:6"],
  ["select v,\n now() as n from t", "sql-not-deterministic specs/m/u.sql:2:2"],
  ["select v, v from t", "duplicate-name specs/m/u.sql:1:1"],
  ["select * from u", "dependency-cycle specs/m/u.sql:1:15"],
  ["", "sql-syntax specs/m/u.sql:1:1"],
])("a problem in %j is reported once, in the file", async (query, problem) => {
  expect(await problems(shop(query).write("specs/reader.sql", "select v from u"))).toEqual([problem]);
});

test("functions that follow the order of the rows get a table in the order of its key", async () => {
  const project = new Sandbox().product("id\n2\n3\n1\n", { id: "integer" }, { key: "id" });
  expect(await project.write("specs/u.sql", "select first(id) as id from t").accepted("u")).toEqual([{ id: "1" }]);
});

test("any graph of queries gives the values of a model, whatever the order of its names", async () => {
  const names = fc.shuffledSubarray([..."abcdef"], { minLength: 6 });
  const reads = fc.array(fc.tuple(fc.nat(), fc.nat()), { minLength: 6, maxLength: 6 });
  const property = fc.asyncProperty(names, reads, async (ids, pairs) => {
    const project = new Sandbox().write("specs/one.sql", "select 1 as one");
    const known = [{ id: "one", value: 1 }];
    for (const [index, id] of ids.entries()) {
      const [x, y] = pairs[index].map((choice) => known[choice % known.length]);
      project.write(`specs/${id}.sql`, `select x.${x.id} + 2 * y.${y.id} as ${id} from ${x.id} x, ${y.id} y`);
      known.push({ id, value: x.value + 2 * y.value });
    }
    const { id, value } = known.at(-1);
    expect(await project.accepted(id)).toEqual([{ [id]: String(value) }]);
  });
  await fc.assert(property, { seed: 17, numRuns: 4 });
});

test("variables are filled in, and other placeholders are refused", async () => {
  const project = shop("select v from t where v > $least")
    .write("dataraft.yaml", "vars: { least: 10 }")
    .write("specs/plus.sql", "select v + $n as v from u")
    .spec("Product", "plus_{n}", { for_each: [{ n: 1 }, { n: 2 }], recipe: [{ sql: { file: "specs/plus.sql" } }] });
  expect(await project.accepted("plus_2")).toEqual([{ v: "22" }]);
  project.write("specs/m/u.sql", "select $least as a, nope,\n'{business_date}' as v from t");
  expect(await problems(project)).toEqual([
    "unknown-column specs/m/u.sql:1:21",
    "invalid-placeholder specs/m/u.sql:2:2",
  ]);
});

test("queries that are bound together keep their own columns and errors", async () => {
  const project = shop();
  const names = Array.from({ length: 40 }, (_, index) => `c${index}`);
  for (const name of names) project.write(`specs/${name}.sql`, `select v as ${name}, $business_date as a from u`);
  const { project: loaded } = await analyse(folderSource(project.root));
  loaded.close();
  const columnsOf = (id) => loaded.graph.product(id).contract.columns.map(({ name, type }) => `${name} ${type.kind}`);
  expect(names.map(columnsOf)).toEqual(names.map((name) => [`${name} integer`, "a date"]));
  project.write("specs/c7.sql", "select v, v from u");
  expect(await problems(project)).toEqual(["duplicate-name specs/c7.sql:1:1"]);
  project.write("specs/c7.sql", "select nope from u");
  expect(await problems(project)).toEqual(["unknown-column specs/c7.sql:1:8"]);
});

test("a contract is inferred only from columns that are all known", async () => {
  const project = new Sandbox()
    .product("v,other\n1,a\n", { v: "integer" }, { contract: { allow_extra: true } })
    .write("specs/u.sql", "select * from t")
    .write("specs/w.sql", "select * from u");
  expect(await problems(project)).toEqual(["missing-key specs/u.sql:1:1"]);
  project.write("specs/u.sql", "select v, v + 1 as next from t");
  project.spec("Product", "u", { contract: { allow_extra: true, columns: { v: "integer" } } });
  expect(await project.accepted("w")).toEqual([{ v: "1", next: "2" }]);
});

test("every problem with a file that is no product names ignore_sql", async () => {
  const project = shop()
    .write("specs/old/001-init.sql", "select 1")
    .write("specs/old/schema.sql", "create table x (a int)")
    .write("specs/old/u.sql", "select 1 as n")
    .write("specs/t.sql", "select 1 as v");
  const found = await project.diagnostics();
  expect(found.map(({ remedy }) => remedy.includes("ignore_sql"))).toEqual([true, true, true, true]);
  expect(await problems(project.write("dataraft.yaml", "ignore_sql: [specs/old, specs/t.sql]"))).toEqual([]);
});

test("the text of the query is in the fingerprint, and changing it is not breaking", async () => {
  const project = shop("select id, v\nfrom t");
  await project.publish({ id: "u" });
  expect((await project.write("specs/m/u.sql", "select id, v\r\nfrom t").publish({ id: "u" })).status).toBe("cached");
  project.write("specs/m/u.sql", "select v::varchar as v from t");
  const { changes } = await project.call("impact");
  expect(changes.map(({ field, severity }) => `${field} ${severity}`)).toEqual([
    "columns.id review",
    "columns.v.type review",
    "recipe review",
  ]);
  expect((await project.publish({ id: "u" })).release).toBe("v000002");
});

test("removing a contract is breaking, until the product's version is raised", async () => {
  const project = shop().spec("Product", "u", { contract: { columns: { id: "integer", v: "integer" } } });
  await project.publish({ id: "u" });
  expect((await project.spec("Product", "u", {}).publish({ id: "u" })).error.message).toContain("contract is removed");
  expect((await project.spec("Product", "u", { version: "2.0.0" }).publish({ id: "u" })).status).toBe("published");
});

test("classified columns stay masked through inferred contracts", async () => {
  const project = new Sandbox()
    .product("id,email\n1,ann@example.com\n", { id: "integer", email: { type: "string", classification: "pii" } })
    .write("specs/u.sql", "select id, upper(email) as shout from t")
    .write("specs/w.sql", "select * from u")
    .spec("Product", "w", { quality: [{ check: "shout = '' or id = 0" }] });
  expect(JSON.stringify(await project.check("w"))).not.toMatch(/example/i);
  expect(JSON.stringify(await project.call("rows", "w", {}))).not.toMatch(/example/i);
  const { columns } = (await project.call("inspect", "w")).definition.contract;
  expect([columns.id.classification, columns.shout.classification]).toEqual([undefined, "pii"]);
});

test("an appending query refuses a repeated delivery, and ignores its undated lookup table", async () => {
  const project = shop("select v from t join d using (id)")
    .product(undefined, { id: "integer" }, { id: "d", file: "d-{business_date}.csv" })
    .spec("Product", "u", { incremental: "append" });
  const publish = (businessDate, id) =>
    project.write(`d-${businessDate}.csv`, `id\n${id}\n`).publish({ id: "u", businessDate });
  await publish("2026-10-01", 1);
  expect((await publish("2026-10-02", 2)).status).toBe("published");
  expect(Object.keys(failures(await publish("2026-10-03", 2)))).toEqual(["repeated_delivery"]);
});

test.each([
  ["from a union all from b", ["repeated_delivery"]],
  ["select a.id + b.id as id from a, b", []],
])("one repeated file of two counts only if rows repeat: %s", async (sql, failed) => {
  const project = shop(sql).spec("Product", "u", { incremental: "append" });
  for (const id of ["a", "b"]) project.product(undefined, { id: "integer" }, { id, file: `${id}-{business_date}.csv` });
  const publish = (businessDate, a, b) =>
    project
      .write(`a-${businessDate}.csv`, `id\n${a}\n`)
      .write(`b-${businessDate}.csv`, `id\n${b}\n`)
      .publish({ id: "u", businessDate });
  await publish("2026-10-01", 1, 10);
  expect(Object.keys(failures(await publish("2026-10-02", 2, 10)))).toEqual(failed);
  expect((await publish("2026-10-02", 2, 20)).status).toBe("published");
});

test("impact --against reads the .sql files of the commit", async () => {
  const project = shop().write("specs/same.sql", "select id from t").write("specs/gone.sql", "select 1 as n");
  const git = (...args) => execFileSync("git", args, { cwd: project.root, stdio: "pipe" });
  project.write("specs/t.sql", "create table t (id int)");
  git("init");
  git("add", ".");
  git("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "first");
  project.write("specs/m/u.sql", "select id from t").remove("specs/gone.sql");
  project.write("dataraft.yaml", "ignore_sql: specs/t.sql");
  const { changes } = await project.call("impact", { against: "HEAD" });
  expect(changes.map(({ product, field }) => `${product} ${field}`)).toEqual([
    "u columns.v",
    "u recipe",
    "gone product",
  ]);
});

test("watching and an editor's buffers see .sql files", async () => {
  const project = shop().spec("Product", "w", { recipe: [{ sql: { file: "sql/w.sql" } }] });
  const stamps = [await specsStamp(project.root)];
  for (const path of ["specs/m/u.sql", "sql/w.sql"]) stamps.push(await specsStamp(project.write(path, "from t").root));
  expect(new Set(stamps).size).toBe(3);
  const analysis = await analyse(withBuffers(folderSource(project.root), { "specs/new.sql": "select nope from u" }));
  analysis.project.close();
  expect(analysis.diagnostics).toMatchObject([{ code: "unknown-column", file: "specs/new.sql" }]);
});
