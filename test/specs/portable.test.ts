// The check of portable SQL, with no server. test/trino/portable.test.ts holds its verdicts against both engines.

import { afterAll, beforeAll, expect, test } from "vitest";
import { patternProblem } from "../../src/engines/trino/dialect/patterns.js";
import { trinoRules } from "../../src/engines/trino/validate/rules.js";
import { analyse } from "../../src/project/analyse.js";
import { Binder } from "../../src/project/binder.js";
import { folderSource, withBuffers } from "../../src/project/source.js";
import { parseStandaloneSql } from "../../src/project/standalone-sql.js";
import { Diagnostics } from "../../src/spec/diagnostic.js";
import { Analyser } from "../../src/sql/analyser.js";
import { REPOSITORY, Sandbox } from "../support/sandbox.js";

const TYPES = {
  i: "BIGINT",
  n: "BIGINT",
  d: "DECIMAL(12,2)",
  f: "DOUBLE",
  s: "VARCHAR",
  b: "BOOLEAN",
  day: "DATE",
  t: "TIMESTAMP WITH TIME ZONE",
};
const DATA = { columns: Object.entries(TYPES).map(([name, type]) => ({ name, type })), open: false };
const UNTYPED = { columns: [{ name: "i" }], open: true };

let analyser: Analyser;
beforeAll(async () => {
  analyser = await Analyser.open();
});
afterAll(() => analyser.close());

async function problemsAfter(bind, zone = "Europe/Berlin") {
  analyser.checkSql = zone ? trinoRules({ timezone: zone }, {}).checkSql : undefined;
  const diagnostics = new Diagnostics();
  const read = (text, form = "expression") => parseStandaloneSql(analyser, form, text, text, diagnostics);
  await bind(new Binder(analyser, new Map(), diagnostics), read);
  return diagnostics.list();
}

function problemsOf(text, { data = DATA, zone } = {}) {
  return problemsAfter(async (binder, read) => {
    if (/^(select|with|from) /.test(text)) await binder.query(data, await read(text, "query"), true);
    else await binder.types(data, [{ name: "result", sql: await read(text) }], "mutate");
  }, zone);
}

test.each([
  "round(d * 1.19, 2) - coalesce(d, 0) >= i % 7",
  "case when s like 'a%' and not b then 'x' when s in ('a', 'b') then s || '!' end",
  "i between 1 and 5 and n not between 2 and 3 or s is not null and i is distinct from n",
  "case when i = 1 then 1 else 2 end = case when n > 1 then 1 end",
  "day between date '2026-01-01' and $business_date - interval '1' month",
  "t >= date '2026-01-01' and t + interval '2' hour < timestamp '2026-10-25 03:00:00'",
  "extract(year from t) * 100 + month(day)",
  "cast(round(f / 100, 2) as decimal(12,2))",
  "cast(d as varchar) || cast(day as varchar) || '::[^ -- ilike'",
  "substr(s, 1, strpos(s, '@') - 1) /* x::int */",
  "sum(d) over (partition by s order by day rows between 6 preceding and current row)",
  "i in (select n from data where b)",
  "select s, count(*) filter (where b) as n, sum(d) total from data group by s having count(*) > 1 order by total desc limit 3",
  "with last as (select *, row_number() over (partition by i order by t desc) as place from data) select i, d from last where place = 1",
  "select a.i, z.d from data a left join data z on z.i = a.n where not exists (select 1 from data where i = a.i + 1)",
])("%s is accepted", async (text) => {
  expect(await problemsOf(text)).toEqual([]);
});

// In the SQL, » stands where the problem is reported. Then come words of the remedy, and the SQL once it is followed.
// biome-ignore format: a line for each case
test.each([
  ["»i / 2", "cast(x as double) / y", "cast(i as double) / 2"],
  ["»d / n", "cast(x as double) / nullif(y, 0)", "cast(d as double) / nullif(n, 0)"],
  ["1 + (»f / n) * 2", "nullif(y, 0)", "1 + (f / nullif(n, 0)) * 2"],
  ["»mod(i, 0)", "nullif(y, 0)", "mod(i, nullif(0, 0))"],
  ["»avg(d) over ()", "avg(cast(x as double))", "avg(cast(d as double)) over ()"],
  ["»cast(f as bigint)", "cast(round(x) as bigint)", "cast(round(f) as bigint)"],
  ["»cast(round(f, 2) as decimal(18,2))", "decimal(15,2)", "cast(round(f, 2) as decimal(15,2))"],
  ["»cast(d * 2 as varchar)", "decimal(12,2)", "cast(cast(d * 2 as decimal(12,2)) as varchar)"],
  ["»cast(day + interval '1' day as varchar)", "Cast it to a date", "cast(cast(day + interval '1' day as date) as varchar)"],
  ["»cast('12' as integer)", "without quotes", "12"],
  ["cast(d as »decimal)", "decimal(p,s)", "cast(d as decimal(18,3))"],
  ["cast(s as »text)", "varchar", "cast(s as varchar)"],
  ["»cast(t as timestamp)", "timestamp(6)", "cast(t as timestamp(6))"],
  ["»coalesce(sum(d) over (), 0.125)", "decimal(38,3)", "coalesce(cast(sum(d) over () as decimal(38,3)), 0.125)"],
  ["'é' = s and »day >= '2026-01-01'", "date '2026-01-31'", "day >= date '2026-01-01'"],
  ["»i = '7'", "without quotes", "i = 7"],
  ["5 in »(i, n)", "x = a or x = b", "5 = i or 5 = n"],
  ["»s || i", "cast", "s || cast(i as varchar)"],
  ["»i and b", "x <> 0", "i <> 0 and b"],
  ["day »- day", "date_diff('day', earlier, later)", "date_diff('day', day, day)"],
  ["day »+ 1", "x + n * interval '1' day", "day + n * interval '1' day"],
  ["day + »interval 1 day", "interval '1' day", "day + interval '1' day"],
  ["»interval '1' day", "Add the interval to a date", "day - n * interval '1' month"],
  ["t »+ interval '1' day", "timestamp(6)", "cast(t as timestamp(6)) + interval '1' day"],
  ["»date_trunc('month', t)", "cast(x as date)", "date_trunc('month', cast(t as date))"],
  ["»t < timestamp '2026-10-25 02:30:00'", "timestamp(6)", "cast(t as timestamp(6)) < timestamp '2026-10-25 02:30:00'"],
  ["»t < timestamp '2026-03-29 02:30:00'", "timestamp(6)", "cast(t as timestamp(6)) < timestamp '2026-03-29 02:30:00'"],
  ["t < »timestamp '2026-01-01 00:00:00+02:00'", "no offset", "t < timestamp '2026-01-01 00:00:00'"],
  ["»date_diff('year', day, day)", "year(b) - year(a)", "year(day) - year(day)"],
  ["»extract(dow from day)", "% 7", "extract(dow from day) % 7"],
  ["»date_part('year', day)", "extract(year from x)", "extract(year from day)"],
  ["»last_day(day)", "date_trunc", "date_trunc('month', day) + interval '1' month - interval '1' day"],
  ["»concat(s, 'x')", "concat_ws", "concat_ws('', s, 'x')"],
  ["»greatest(i, 0)", "coalesce", "greatest(coalesce(i, 0), 0)"],
  ["»ifnull(i, 0)", "coalesce", "coalesce(i, 0)"],
  ["»substr(s, -2)", "strpos", "substr(s, strpos(s, '-') + 1)"],
  ["»trim(s)", "trim(x, ' ')", "trim(s, ' ')"],
  ["»upper(s)", "replace", "upper(replace(s, 'ß', 'SS'))"],
  ["»replace(s, '', 'x')", "not empty", "replace(s, ' ', 'x')"],
  ["»split_part(s, '-', 2)", "coalesce", "coalesce(split_part(s, '-', 2), '')"],
  ["s »like '!a' escape '!'", "escape '!'", "s like '100!%' escape '!'"],
  ["»contains(s, 'a')", "strpos", "strpos(s, 'a') > 0"],
  ["»sqrt(f)", "sqrt(abs(x))", "case when f >= 0 then sqrt(abs(f)) end"],
  ["»ln(f)", "nullif(abs(x), 0)", "case when f > 0 then ln(nullif(abs(f), 0)) end"],
  ["»power(f, 0.5)", "positive base", "power(nullif(abs(f), 0), 0.5)"],
  ["»row_number() over ()", "order by", "row_number() over (order by i)"],
  ["»sum(i) filter (where b) over ()", "case when", "sum(case when b then i end) over ()"],
  ["»lag(i, 1, 0.5) over (order by n)", "coalesce", "coalesce(lag(i, 1) over (order by n), 0.5)"],
  ["»s.lower()", "lower(x)", "lower(s)"],
  ["i»::double", "cast(x as type)", "cast(i as double)"],
  ["i »== 1", "=", "i = 1"],
  ["i »// n", "floor", "cast(floor(cast(i as double) / nullif(n, 0)) as bigint)"],
  ["i »** 2", "power(x, 2)", "power(i, 2)"],
  ["i in »[1, 2]", "in (1, 2)", "i in (1, 2)"],
  ["i in (1, 2»,)", "comma", "i in (1, 2)"],
  ["b »is not true", "not coalesce(x, false)", "not coalesce(b, false)"],
  ["s »ilike 'a%'", "lower(x) like", "lower(s) like 'a%'"],
  ["i = n »is null", "parentheses", "(i = n) is null"],
  ["i »not null", "is not null", "i is not null"],
  ["s = »e'a'", "single quotes", "s = 'a'"],
  ["s = »$$a$$", "single quotes", "s = 'a'"],
  ["i > »1_000", "plain digits", "i > 1000"],
  ["i »/* a /* b */ c */", "inner", "i /* a b c */"],
  ["trim(both from s», 'a')", "trim(x, ' ')", "trim(s, 'a')"],
  ["»date(t)", "cast(x as date)", "cast(t as date)"],
  ["select * from (values (»(select 2))) as t(n)", "union all", "select 1 as n union all select 2"],
  ["select i from data order by i »limit (2)", "without parentheses", "select i from data order by i limit 2"],
  ["from data", "select *", "select * from data"],
  ["select i as »order, n from data", '"order"', 'select i as "order", n from data'],
  ["select i as »größe from data", '"größe"', 'select i as "größe" from data'],
  ["select x»: i from data", "with `as`", "select i as x from data"],
  ["select i, »count(*) from data group by i", "with `as`", "select i, count(*) as n from data group by i"],
  ["select »* exclude (i) from data", "Name the columns", "select n from data"],
  ["select »count_if(b) as c from data", "filter (where x)", "select count(*) filter (where b) as c from data"],
  ["select count(*) »filter (b) as c from data", "filter (where x)", "select count(*) filter (where b) as c from data"],
  ["select »first(i) as c from data", "min or max", "select min(i) as c from data"],
  ["select i + 1 as j, »j * 2 as k from data", "Repeat its expression", "select i + 1 as j, (i + 1) * 2 as k from data"],
  ["select i + 1 as j from data where »j > 0", "Repeat its expression", "select i + 1 as j from data where i + 1 > 0"],
  ["select i + 1 as j from data group by »j", "Repeat its expression", "select i + 1 as j from data group by i + 1"],
  ["select s, sum(d) as d from data group by s having »d > 0", "Repeat its expression", "select s, sum(d) as d from data group by s having sum(d) > 0"],
  ["select -i as i from data order by »i + 1", "compute it first", "select -i as j from data order by i + 1"],
  ["select distinct s from data order by »i", "Select the expression", "select distinct s, i from data order by i"],
  ["select »s, count(*) as c from data group by all", "group by 1", "select s, count(*) as c from data group by 1"],
  ["select distinct on (»s) i from data", "row_number", "select i from (select i, row_number() over (partition by s order by i) as r from data) where r = 1"],
  ["select i from data qualify »rank() over (order by i) = 1", "with clause",
    "with r as (select i, rank() over (order by i) as r from data) select i from r where r = 1"],
  ["select i from data limit »3", "order by", "select i from data order by i limit 3"],
  ["select i from data order by i limit 3 »offset 1", "offset 5 limit 10", "select i from data order by i offset 1 limit 3"],
  ["select i from data union by name select »i from data", "same columns", "select i from data union select i from data"],
  ["select i from data union select »s from data", "cast", "select cast(i as varchar) as i from data union select s from data"],
  ["select »a.i from data a join data z using (i)", "Write i alone", "select i from data a join data z using (i)"],
  ["select »* from data join (select 1 as n) z using (n)", "Name the columns", "select n from data join (select 1 as n) z using (n)"],
  ["select a.i from data a »semi join data z on a.i = z.n", "exists", "select i from data a where exists (select 1 from data z where a.i = z.n)"],
  ["select (select d from data z where z.i = »a.i order by t limit 1) as x from data a", "no group by or limit",
    "select (select max(d) from data z where z.i = a.i) as x from data a"],
  ["select »col0 from (values (1))", "a name", "select n from (values (1)) as t(n)"],
  ["select * from »range(3)", "values", "select * from (values (0), (1), (2)) as t(n)"],
  ["with recursive r(n) as (select 1 union select n from r) select n from r", "Join", "with r(n) as (select 1) select n from r"],
])("%s is refused", async (marked, remedy, corrected) => {
  const column = 1 + Math.max(0, marked.indexOf("»"));
  expect(await problemsOf(marked.replace("»", ""))).toMatchObject([{ line: 1, column, remedy: expect.stringContaining(remedy) }]);
  expect(await problemsOf(corrected)).toEqual([]);
});

test("in UTC the clocks never change, and without Trino nothing is refused", async () => {
  expect(await problemsOf("date_trunc('month', t + interval '1' day) < day", { zone: "UTC" })).toEqual([]);
  expect(await problemsOf("i::integer / n", { zone: null })).toEqual([]);
});

test("a rule that needs a type waits for it, and the others do not", async () => {
  for (const text of ["i / other", "select i / other as x from data", "f / cast(i as double)"])
    expect(await problemsOf(text, { data: UNTYPED })).toEqual([]);
  for (const text of ["i::double", "md5(other)", "select other from data limit 1"])
    expect(await problemsOf(text, { data: UNTYPED })).toHaveLength(1);
});

test("SQL that does not bind is reported for that alone", async () => {
  expect(await problemsOf("absent::double")).toMatchObject([{ message: expect.stringContaining("absent") }]);
});

test("a column of a type that Trino lacks is refused where it is used", async () => {
  const data = { columns: [{ name: "tags", type: "VARCHAR[]" }], open: false };
  for (const text of ["tags", "select * from data"])
    expect(await problemsOf(text, { data })).toMatchObject([{ message: expect.stringContaining("support the type") }]);
});

test("an aggregate may not use an earlier one, but may use the column that it replaces", async () => {
  const summary = (second) =>
    problemsAfter(async (binder, read) => {
      const entries = Object.entries({ d: "sum(d)", total: "sum(i)", second }).map(async ([name, text]) => ({
        name,
        sql: await read(text),
      }));
      await binder.types(DATA, await Promise.all(entries), "summarise", [DATA.columns[4]]);
    });
  expect(await summary("total * 2")).toMatchObject([{ column: 1, remedy: expect.stringContaining("mutate") }]);
  expect(await summary("max(d) + length(s)")).toEqual([]);
});

test("measures are checked, and give their types", async () => {
  const problems = await problemsAfter(async (binder, read) => {
    expect(await binder.measures(DATA, [await read("sum(d)"), await read("avg(d)")])).toEqual([
      "DECIMAL(38,2)",
      "DOUBLE",
    ]);
  });
  expect(problems).toMatchObject([{ file: "avg(d)" }]);
});

async function problemsIn(folder) {
  const engine = "engine: { trino: 'http://127.0.0.1:1', catalog: lake, schema: s }";
  const { project, diagnostics } = await analyse(withBuffers(folderSource(folder), { "dataraft.yaml": engine }));
  project.close();
  return diagnostics.filter(({ code }) => !["unsupported-on-engine", "classified-in-query-log"].includes(code));
}

test("the insurance project is portable", async () => {
  expect(await problemsIn(REPOSITORY)).toEqual([]);
});

test("steps and rules are refused at their place in the spec", async () => {
  const lines = [
    "kind: Product",
    "id: t",
    "source: { file: t.csv, columns: { v: integer } }",
    "recipe:",
    "  - filter: v / 2 > 1",
    "  - sql: |",
    "      select v",
    "      from data limit 5",
    "contract: { columns: { v: integer } }",
    "quality:",
    "  - check: v == 1",
  ];
  const problems = await problemsIn(new Sandbox().write("specs/t.yaml", lines.join("\n")).path("."));
  expect(problems.map(({ file, line, column }) => `${file}:${line}:${column}`)).toEqual([
    "specs/t.yaml:5:13",
    "specs/t.yaml:8:23",
    "specs/t.yaml:11:14",
  ]);
});

test.each([
  ["a\\Cb", "\\C", "Write .", "a.b"],
  ["\\p{L}+", "\\p{L}", "[A-Za-zÀ-ÖØ-öø-ž]", "[A-Za-zÀ-ÖØ-öø-ž]+"],
  ["[\\d\\PN]", "\\PN", "List the characters", "[\\d\\D]"],
  ["(?i)café", "(?i)", "[éÉ]", "(?i:caf)[éÉ]"],
  ["(?i)[ -\\x{ff}]", "(?i)", "Remove (?i)", "[ -\\x{ff}]"],
])("the pattern %s is refused", (pattern, part, remedy, corrected) => {
  expect(patternProblem(pattern)).toEqual({
    message: expect.stringContaining(part),
    remedy: expect.stringContaining(remedy),
  });
  expect(patternProblem(corrected)).toBeUndefined();
});

test.each([
  "^[A-Z]{2}\\d{2}(-\\w+)?$",
  "(?i)[^@\\s]+@.+\\.(com|org)",
  "(?i)\\d+ ?(€|eur|円)",
  "(?s:.*)[\\t-\\r\\p{Z}\\x{feff}](?s:.*)",
  "a\\\\C\\Q\\C\\p{L}\\E",
])("the pattern %s is accepted", (pattern) => {
  expect(patternProblem(pattern)).toBeUndefined();
});
