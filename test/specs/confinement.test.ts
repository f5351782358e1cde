import { expect, test } from "vitest";
import { DuckDbEngine } from "../../src/engines/duckdb/engine.js";
import { Analyser } from "../../src/sql/analyser.js";
import * as known from "../../src/sql/functions.js";
import { DAY, failures, Sandbox } from "../support/sandbox.js";

function project(fields) {
  return new Sandbox().product("v\n1\n", { v: "integer" }, { id: "other" }).product("v\n1\n", { v: "integer" }, fields);
}

test.each([
  "v in (select v from read_csv('t.csv'))",
  "v in (select v from 't.csv')",
  "v in (select v from other)",
  "exists (from duckdb_tables)",
  "exists (from information_schema.tables)",
  "exists (from __dr_table0)",
  "exists (from query('select 1'))",
  "exists (describe data)",
  "true); select (1",
  "true) or (true",
  "true; select 1",
  "true from data",
  "true as x",
  "true, true",
  "random() < 2",
  "uuid() is not null",
  "now() is not null",
  "current_date is not null",
  '"current_date" is not null',
  "current_timestamp.year() > 0",
  "localtimestamp is not null",
  "current_localtime() is not null",
  "age(date '2020-01-01') is not null",
  "ago(interval 1 day) is not null",
  "current_setting('threads') > 0",
  "getvariable('business_date') is not null",
  "exists (from data using sample 1)",
  "exists (from data tablesample 50%)",
  "$other = 1",
  "? = 1",
  "unnest([true, false])",
  "columns(*) is not null",
  "data is not null",
  "row_number() over (partition by v) = 1",
])("a rule cannot be %s", async (check) => {
  expect(await project({ quality: [{ check }] }).diagnostics()).toHaveLength(1);
});

test.each([
  "select 1 v; select 2 v",
  "copy data to 'x.csv'",
  "attach 'x.db'",
  "with x as (delete from data returning *) select * from x",
  "from read_text('t.csv')",
  "from range((select count(*) from read_csv('t.csv'))) t(v)",
  "from data, lateral (from glob('*'))",
  'with recursive "t.csv" as (from "t.csv" union from data) from "t.csv"',
  'select v from (with "t.csv" as (from data) select 1), "t.csv"',
  "from main.data",
  "from data order by random()",
])("a step cannot be %s", async (sql) => {
  expect((await project({ recipe: [{ sql }] }).diagnostics()).length).toBeGreaterThan(0);
});

test("ordinary SQL passes as it was written", async () => {
  const rules = [
    "v > 0 -- a comment",
    "/* ; */ v::varchar <> 'a;b'",
    `$business_date - 1 = date '${DAY}' - 1`,
    "v in (select range from range(3))",
    "v in (select unnest([1, 2]))",
    "v = (select max(v) from data)",
    "v in (select v from o)",
    "age(date '2020-01-02', date '2020-01-01') = interval 1 day",
    "list_transform([v], lambda x: x + 1)[1] = 2",
    "row_number() over (partition by v order by v) = 1",
    "'é' || v = 'é1'",
  ];
  const recipe = [
    {
      sql: "with recursive n(i) as (select 1 union all select i + 1 from n where i < 3) select v from DATA join n on i = v join Other using (v);",
    },
  ];
  const report = await project({
    recipe,
    inputs: { o: { product: "other" } },
    quality: rules.map((check) => ({ check })),
  }).check("t", { businessDate: DAY });
  expect([report.status, report.rows, failures(report), failures(report, "error")]).toEqual(["completed", 1, {}, {}]);
});

test("a column may be called like a clock", async () => {
  const sandbox = new Sandbox().product(
    "current_date,user\nx,y\n",
    { current_date: "string", user: "string" },
    { quality: [{ check: `current_date = 'x' and "user" = 'y'` }] },
  );
  expect((await sandbox.check()).status).toBe("completed");
});

test("every function that the engine calls inconsistent, and every macro over one, is refused", async () => {
  const analyser = await Analyser.open();
  const functions = await analyser.session.rows(
    "select distinct function_name, stability, macro_definition from duckdb_functions() where function_type not like 'table%'",
  );
  analyser.close();
  const refused = new Set([...known.CLOCK_FUNCTIONS, ...known.RANDOM_FUNCTIONS, ...known.ENGINE_FUNCTIONS]);
  const uses = (macro, names) => macro?.split(/\W+/).some((word) => names.has(word));
  const unsafe = functions.filter(
    ([, stability, macro]) =>
      (stability && stability !== "CONSISTENT") || uses(macro, refused) || /current_timestamp|duckdb_\w+\(/.test(macro),
  );
  expect(unsafe.length).toBeGreaterThan(30);
  // `error` only stops the query.
  expect(unsafe.map(([name]) => name).filter((name) => !refused.has(name))).toEqual(["error"]);
  const multiplying = functions.filter(
    ([name, , macro]) => /^\(?unnest\(/.test(macro) && !known.ROW_MULTIPLIERS.has(name),
  );
  expect(multiplying).toEqual([]);
});

test("behind the guard, the engine reads only the files that it was given", async () => {
  const sandbox = new Sandbox().write("a.csv", "v\n1\n").write("b.csv", "v\n2\n");
  const engine = await DuckDbEngine.open({ timezone: "UTC" });
  await engine.confine({ files: [sandbox.path("a.csv")], folders: [] });
  expect(await engine.select(`from read_csv('${sandbox.path("a.csv")}')`)).toEqual([["1"]]);
  await expect(engine.select(`from read_csv('${sandbox.path("b.csv")}')`)).rejects.toThrow(/disabled/);
  engine.close();
});
