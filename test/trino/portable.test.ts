// Whatever the check of portable SQL accepts must run on both engines, and give equal values.
// PORTABLE_RUNS and PORTABLE_SEED make the generated part longer, or different.
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, inject, test } from "vitest";
import { type Connection, Database } from "../../src/engines/duckdb/database.js";
import { trinoDialect } from "../../src/engines/trino/dialect/dialect.js";
import { trinoRules } from "../../src/engines/trino/validate/rules.js";
import { Binder } from "../../src/project/binder.js";
import { parseStandaloneSql } from "../../src/project/standalone-sql.js";
import { Diagnostics } from "../../src/spec/diagnostic.js";
import { Analyser } from "../../src/sql/analyser.js";
import { trinoRows } from "../support/trino.js";

const RUNS = Number(process.env.PORTABLE_RUNS ?? 300);
const SEED = Number(process.env.PORTABLE_SEED ?? 1);
const SCHEMA = `lake.portable_${process.pid}`;
const INSTANT = "TIMESTAMP WITH TIME ZONE";
const N = null;

// biome-ignore format: a line for each column
const COLUMNS = {
  id: ["BIGINT", [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]],
  i: ["BIGINT", [0, 1, -1, 7, -15, 250, N, 2, 7, 99999]],
  k: ["BIGINT", [1, 1, 2, N, 0, 3, N, 2, -2, 1]],
  d: ["DECIMAL(12,2)", ["0", "0.5", "-0.5", "2.5", "-1.05", "1234567.89", N, "0.01", "2.5", "-99.99"]],
  r: ["DECIMAL(20,6)", ["1.005", "0", "0.000001", N, "-2.675", "0.9137", N, "3", "-0.5", "12345.678905"]],
  f: ["DOUBLE", ["0", "2.5", "-2.5", "1.005", "0.49999999999999994", "-0.285", N, "1e-7", "123456.789", "-0.0"]],
  s: ["VARCHAR", ["", "a", " a-B ", "Straße", "İΣ😀", "\ta\u00a0", N, "e\u0301-%_", "a\nb", "--a\\"]],
  u: ["VARCHAR", ["a", "", "-", "ß", "😀", N, N, "%", "a_b", "ｚ"]],
  b: ["BOOLEAN", [true, false, N, true, false, true, N, false, true, N]],
  x: ["DATE", ["2024-01-31", "2024-02-29", "2021-01-03", "2026-03-29", "2026-10-25", "1969-12-31", N, "2024-12-30", "2026-03-31", "2000-01-01"]],
  c: ["TIME", ["00:00:00", "23:59:59.999999", "12:00:00", "01:02:03.5", N, "12:00:00", N, "06:30:00", "18:00:00", "00:00:01"]],
  t: [INSTANT, ["2026-03-29 00:59:59.999999", "2026-03-29 01:00:00", "2026-03-28 01:30:00", "2026-10-25 00:30:00", "2026-10-25 01:30:00",
    "2026-10-24 00:30:00", N, "2025-12-31 23:30:00", "1969-12-31 23:59:59.5", "2024-01-31 22:00:00"].map((time) => time && `${time}+00:00`)],
};
const SHAPE = { columns: Object.entries(COLUMNS).map(([name, [type]]) => ({ name, type })), open: false };
const trino = (statement, zone) => trinoRows(inject("trino").url, statement, zone);

function rowsOf(typeOf) {
  const cell = ([type, values], row) => `cast(${values[row] === N ? "null" : `'${values[row]}'`} as ${typeOf(type)})`;
  const rows = COLUMNS.id[1].map((_, row) => `(${Object.values(COLUMNS).map((column) => cell(column, row))})`);
  return `select * from (values ${rows}) as v(${Object.keys(COLUMNS)})`;
}

let analyser: Analyser;
let database: Database;
let duck: Connection;
beforeAll(async () => {
  analyser = await Analyser.open();
  database = await Database.open({ threads: "1" });
  duck = await database.connect();
  await duck.rows(`create table data as ${rowsOf((type) => type)}`);
  await trino(`create schema ${SCHEMA}`);
  await trino(`create table ${SCHEMA}.data as ${rowsOf(trinoDialect("UTC").type)}`);
});
afterAll(async () => {
  analyser.close();
  database.close();
  await trino(`drop schema ${SCHEMA} cascade`);
});

async function problemsOf(query, zone) {
  analyser.checkSql = trinoRules({ timezone: zone }, {}).checkSql;
  const diagnostics = new Diagnostics();
  const sql = await parseStandaloneSql(analyser, "query", query, "query", diagnostics);
  await new Binder(analyser, new Map(), diagnostics).query(SHAPE, sql, false);
  return diagnostics.list().map(({ message }) => message);
}

/** Each engine's rows, in the types that DuckDB binds. An engine that fails gives its error. */
async function answers(query, zone, engines = ["duckdb", "trino"]) {
  const dated = query.replaceAll("$business_date", "cast('2026-03-29' as date)");
  const dialect = trinoDialect(zone);
  await duck.rows(`set TimeZone = '${zone}'`);
  const types = (await duck.describe(dated)).map(({ type }) => type);
  const written = (cast, inUtc) => {
    const cells = types.map((type, index) => {
      const value = cast(`c${index}`, type);
      return type === "DOUBLE" ? value : `cast(${type === INSTANT ? inUtc(value) : value} as varchar)`;
    });
    return `select ${cells} from (${dated}\n) as q(${types.map((_, index) => `c${index}`)})`;
  };
  const plain = (cell, type) => {
    if (cell === null || type === "VARCHAR") return cell;
    return type === "DOUBLE"
      ? Number(cell)
      : cell
          .replace(/(\.\d*?)0+$/, "$1")
          .replace(/\.$/, "")
          .replace(/^(-?)0?(?=\.|$)/, "$10");
  };
  const presented = SHAPE.columns.map(({ name, type }) =>
    type === INSTANT ? `${dialect.inZone(name)} as ${name}` : name,
  );
  const onTrino = written(
    (value, type) => `cast(${value} as ${dialect.type(type)})`,
    (value) => `cast(at_timezone(${value}, 'UTC') as timestamp(6))`,
  );
  const run = {
    duckdb: () =>
      duck.rows(
        written(
          (value) => value,
          (value) => `timezone('UTC', ${value})`,
        ),
      ),
    trino: () => trino(`with data as (select ${presented} from ${SCHEMA}.data) ${onTrino}`, zone),
  };
  const sorted = (rows) =>
    rows
      .map((row) => row.map((cell, index) => plain(cell, types[index])))
      .sort((a, b) => (String(a) < String(b) ? -1 : 1));
  return Promise.all(engines.map((engine) => run[engine]().then(sorted, (error) => error)));
}

function areEqual(a, b) {
  if (Array.isArray(a) && Array.isArray(b))
    return a.length === b.length && a.every((part, index) => areEqual(part, b[index]));
  return a === b || (typeof a === "number" && typeof b === "number" && Math.abs(a - b) <= 1e-12 * Math.abs(a));
}

/** Halves a batch that fails, down to the expressions that are at fault. */
async function disagreements(expressions, queryOf, zone) {
  const [ours, theirs] = await answers(queryOf(expressions), zone);
  if (areEqual(ours, theirs)) return [];
  if (expressions.length === 1) {
    const row = Array.isArray(theirs) ? ours.findIndex((cells, index) => !areEqual(cells, theirs[index])) : -1;
    return [`${expressions[0]}: ${row < 0 ? theirs : JSON.stringify([ours[row], theirs[row]])}`];
  }
  const half = expressions.length >> 1;
  return [
    ...(await disagreements(expressions.slice(0, half), queryOf, zone)),
    ...(await disagreements(expressions.slice(half), queryOf, zone)),
  ];
}

// A capital in braces is an expression of that kind, and a|b in braces is a choice. Some forms are not portable, so that the check decides.
const EITHER = (kind) => [
  `coalesce({${kind}}, {${kind}})`,
  `case when {B} then {${kind}} {else {${kind}}|} end`,
  `nullif({${kind}}, {${kind}})`,
  `if({B}, {${kind}}, null)`,
];
// biome-ignore format: a table
const GRAMMAR = {
  I: [["i", "k", "id", "0", "1", "2", "-3", "10"], [...EITHER("I"), "({I} {+|-|*|%|/} {I})", "({I} % nullif({I}, 0))", "{abs|sign|-|floor}({I})", "round({I}, {-1|0|1})",
    "length({S})", "strpos({S}, {S})", "position({S} in {S})", "cast({{D}|{B}|{F}|round({F})|floor({F})} as bigint)", "{year|quarter|month|week|day}({{X}|{T}|{L}})",
    "{hour|minute|second}({{T}|{L}|c})", "extract({year|doy|week|dow} from {{X}|{T}})", "(extract(dow from {{X}|{T}}) % 7)", "date_diff('{day|day|month}', {X}, {X})",
    "{greatest|least}(coalesce({I}, 0), {I})", "case {I} when 1 then {I} when {N} then 5 end"]],
  D: [["d", "r", "0.5", "-1.25", "100.", ".125"], [...EITHER("D"), "({D} {+|-|*} {{D}|{I}})", "({D} % nullif({{D}|{I}}, 0))", "mod({D}, {2|0.3})", "{abs|sign|-|floor|ceil|round}({D})",
    "round({D}, {0|1|2|4|-1})", "{cast|try_cast}({{D}|{I}} as decimal({18,1|15,4|38,2|38,10|9}))", "cast(round({F}, {0|2|3}) as decimal(15,{2|3}))", "coalesce({D}, {I})", "{greatest|least}(coalesce({D}, 0), 1.5)"]],
  F: [["f", "f", "1e0", "2.5e-1", "-3e0"], [...EITHER("F"), "({F} {+|-|*} {N})", "({F} {/|%} nullif({N}, 0))", "({N} / {2e0|cast(3 as double)|{F}})", "cast({N} as double)", "{abs|-|floor|ceil|round}({F})",
    "round({F}, {1|2|3|6})", "sqrt({abs({N})|{N}})", "{ln|log10|log2}(nullif(abs({N}), 0))", "power({N}, {0|2|3|0.5})", "exp({k|0.5})", "coalesce({F}, {N})"]],
  N: [["i", "d", "f"], ["{I}", "{D}", "{F}"]],
  S: [["s", "u", "s", "''", "'a'", "'-'", "'é''s'"], [...EITHER("S"), "({S} || {S})", "{lower|upper|trim}({S})", "upper(replace({S}, 'ß', 'SS'))", "{trim|ltrim|rtrim}({S}, {{S}|' '|'a- '})",
    "trim({both|leading|trailing} ' ' from {S})", "substr({S}, {1|2|4|0|strpos({S}, '-') + 1}{|, 0|, 2|, {I}})", "substring({S} from 2 for 2)", "replace({S}, {'a'|'--'|{S}}, {S})", "{lpad|rpad}({S}, {0|2|7}, {'0'|'😀b'})",
    "split_part({S}, '-', {1|2})", "coalesce(split_part({S}, {'-'|'a-'}, {2|3}), '')", "concat_ws({'-'|{S}}, {S}, {S})", "concat(coalesce({S}, ''), {'x'|{S}})", "cast({{I}|{D}|{B}|{X}|{F}} as varchar)", "{greatest|least}(coalesce({S}, ''), 'b')"]],
  B: [["b", "b", "true", "false"], [...EITHER("B"), "({N} {=|<>|<|>=|is distinct from} {N})", "({S} {=|<|>=|is not distinct from} {S})", "({{X}|{L}|{T}} {=|<|>=} {{X}|{L}|{T}})", "({B} {and|or|=|<} {B})", "(not {B})",
    "({{N}|{S}|{T}} is {|not} null)", "({N} {|not} between {{N}|null} and {{N}|null})", "({N} {|not} in ({{N}|1|2.5}, {{N}|7|null}))", "({S} {|not} in ({S}, 'a'))", "({S} {|not} like {{S}|'%a%'|'_'|'%a_'|'__😀'|'%\\'|'a%b'})", "({S} like '%!{%|_|!|a}%' escape '!')",
    "starts_with({S}, {S})", "(c {<|=} time '12:00:00')", "cast({I} as boolean)"]],
  X: [["x", "x", "date '2026-03-29'", "$business_date", "cast('2026-10-25' as date)"], [...EITHER("X"), "({X} {+|-} {|k *} interval '{1|-1|13}' {day|month|year})", "date_trunc('{year|quarter|month|week|day}', {X})", "cast({{T}|{L}|{X}} as date)"]],
  L: [["cast(t as timestamp(6))", "timestamp '2026-10-25 02:30:00'", "timestamp '2026-03-29 03:00:00'", "timestamp '2026-03-29 01:59:59.999999'"], [...EITHER("L"), "({L} {+|-} interval '{1|90}' {second|minute|hour|day|month})",
    "date_trunc('{month|week|day|hour|minute|second}', {L})", "cast({{T}|{X}|{L}} as timestamp{|(6)})", "coalesce({L}, {X})"]],
  T: [["t"], [...EITHER("T"), "({T} {+|-} {|k *} interval '{1|24}' {second|minute|hour|day|month})", "date_trunc('{year|week|day|hour|second}', {T})", "coalesce({T}, {{X}|{L}})"]],
  A: [[], ["{sum|avg|min|max|count}({{I}|{D}})", "{min|max|count}({{S}|{X}|{T}|{B}|{F}})", "{bool_and|bool_or}({B})", "{count|sum}(distinct {{I}|{D}})", "{count(*)|sum({D})} filter (where {B})", "{stddev|var_pop}({i|d|f})",
    "coalesce(sum({{I}|{D}}), {0|0.5|0.001})", "(sum({{I}|{D}}) {+|*|>|=|%} {sum({D})|count(*)|1.125|7})", "round(sum({D}), 1)", "(cast(sum({D}) as double) / nullif(count({N}), 0))"]],
  W: [[], ["{sum|min|count}({{I}|{D}}) over ({|partition by {B}} {|order by {N} desc|order by id rows between 2 preceding and 1 {preceding|following}})", "{rank|dense_rank|percent_rank|cume_dist}() over (order by {{I}|{S}|{T}} {|desc|nulls first})",
    "{row_number()|ntile(3)|lag({D}, 2, {0|0.125})|lead({S}, 1, 'z')|lag({X}, 0)|last_value({S})|nth_value({I}, 2)} over ({|partition by {B}} order by {I} {|desc}, id)"]],
};

/** Expands the first pair of braces, and then the rest. */
function expanded(form, depth, pick) {
  const start = form.indexOf("{");
  if (start < 0) return form;
  const choices = [""];
  let end = start + 1;
  for (let level = 0; level || form[end] !== "}"; end++) {
    level += Number(form[end] === "{") - Number(form[end] === "}");
    if (!level && form[end] === "|") choices.push("");
    else choices[choices.length - 1] += form[end];
  }
  const [leaves, forms] = (choices.length === 1 && GRAMMAR[choices[0]]) || [];
  const part = forms
    ? expanded(pick(depth > 0 ? pick([forms, forms, depth < 3 ? leaves : forms]) : leaves), depth - 1, pick)
    : expanded(pick(choices), depth, pick);
  return form.slice(0, start) + part + expanded(form.slice(end + 1), depth, pick);
}

function generated(form, numRuns, seed) {
  const picks = fc.noBias(fc.infiniteStream(fc.nat()));
  const texts = picks.map((stream) => expanded(form, 3, (options) => options[stream.next().value % options.length]));
  return [...new Set(fc.sample(texts, { numRuns, seed }))];
}

const ROWS = "{{I}|{D}|{F}|{S}|{B}|{B}|{X}|{L}|{T}}";
describe.each(["UTC", "Europe/Berlin"])("in %s", (zone) => {
  test.each([
    ["expressions", ROWS, 1, (some) => `select id, ${some} from data`],
    ["aggregates", "{A}", 0.15, (some) => `select k, ${some} from data group by k`],
    ["windows", "{W}", 0.05, (some) => `select id, ${some} from data`],
    [
      "filters",
      "{B}",
      0.03,
      (some) => some.map((where, index) => `select ${index} as n, id from data where ${where}`).join(" union all "),
    ],
  ])(
    "generated %s that are accepted agree",
    async (what, form, share, queryOf) => {
      const all = generated(form, Math.ceil(RUNS * share), SEED + zone.length);
      const accepted = [];
      for (const text of all) {
        if ((await problemsOf(queryOf([text]), zone)).length) continue;
        // An overflow stops a run on DuckDB, so there is no value to compare.
        const [rows] = await answers(queryOf([text]), zone, ["duckdb"]);
        if (Array.isArray(rows)) accepted.push(text);
      }
      const found = [];
      const size = share < 0.1 ? 10 : 40;
      for (let from = 0; from < accepted.length; from += size)
        found.push(...(await disagreements(accepted.slice(from, from + size), queryOf, zone)));
      if (process.env.PORTABLE_RUNS)
        process.stdout.write(`${zone}: ${accepted.length} of ${all.length} ${what} compared\n${found.join("\n")}\n`);
      expect(found).toEqual([]);
      expect(accepted.length).toBeGreaterThan(all.length / 4);
    },
    3_600_000,
  );
});

test.each([
  "select k, sum(d) as d, count(*) n from data where i <> 1 group by 1 having sum(d) > 0 order by d desc, k limit 2",
  "select year(x) as x, count(*) as n from data group by year(x) order by count(*) desc, 1 offset 1 limit 3",
  "select id from data order by i desc, id fetch first 8 rows only",
  "select distinct abs(f) as f, b from data order by 1",
  "select k, b, sum(i) as n from data group by rollup (k, b)",
  "with a(n, m) as (select k, max(d) from data group by k) select id, m from data left join a on n = k and m > 0",
  "select id, a.s, z.u from data a full join (select id + 5 as id, u from data) z using (id)",
  "select * from data join (values (1, 'one'), (2, null)) as v(id, word) using (id)",
  "select a.*, v.n from data a, (values (1), (2.5), (null)) v(n) where a.k < n",
  "select k from data union select d from data except select 2 intersect select i from data",
  "select k from data except all select i from data union all select null order by k desc limit 6",
  "select id, k in (select i from data) as a, k not in (select id from data) as b, k in (select i from data where false) as c from data",
  "select id, (select max(d) from data) as m, (select count(*) from data z where z.k < a.k) as n, (select s from data z where z.id = a.i) as w from data a",
  "select id from data a where not exists (select 1 from data z where z.k = a.k and z.id > a.id) or exists (select * from data where i = a.d)",
  "select id, sum(d) over w as total, lag(s) over w as earlier from data window w as (partition by k order by id)",
  "select k, sum(sum(d)) over (order by k desc) as running, avg(i) as mean, sum(f) as f from data group by k",
  "select count(*) as n, sum(i) as i, min(s) as s, bool_or(b) as b, avg(f) as f, stddev(f) as spread from data where id < 0",
  "select id from data where t >= timestamp '2026-03-29 03:00:00' and t < date '2026-10-25' or cast(t as date) = date '2026-01-01' or year(t) = 1970",
  'select "id" as "values", /* é */ data.S from DATA -- done',
])("%s agrees", async (query) => {
  expect(await problemsOf(query, "Europe/Berlin")).toEqual([]);
  const [ours, theirs] = await answers(query, "Europe/Berlin");
  expect(ours).toBeInstanceOf(Array);
  if (!areEqual(ours, theirs)) expect(theirs).toEqual(ours);
});

test("what is refused really gives two answers", async () => {
  const witnesses = [
    "i / 2",
    "d / 3",
    "avg(d) over (partition by k)",
    "f / f > 0",
    "cast(f as bigint)",
    "cast(f as decimal(12,2))",
    "cast(f as varchar)",
    "cast(round(d, 1) as varchar)",
    "cast(d as decimal)",
    "concat(s, u)",
    "greatest(i, k)",
    "substr(s, 0, 2)",
    "trim(s)",
    "upper(s)",
    "replace(s, u, 'x')",
    "split_part(s, '-', 2)",
    "regexp_replace(s, '-', '')",
    "reverse(s)",
    "extract(dow from x)",
    "date_diff('month', x, date '2026-04-01')",
    "cast(t as timestamp)",
    "t + interval '1' day",
    "5 in (i, null)",
    "coalesce(r, sum(d) over ()) = r",
    "lag(i, 1, 0.4) over (order by id) > 0",
    "count_if(b) over (partition by id)",
  ];
  const query = (some) => `select id, ${some} from data`;
  for (const witness of witnesses) expect(await problemsOf(query(witness), "Europe/Berlin"), witness).toHaveLength(1);
  const [ours, theirs] = await answers(query(witnesses), "Europe/Berlin");
  expect(theirs).toBeInstanceOf(Array);
  const column = (rows, index) => rows.map((row) => row[index + 1]);
  expect(witnesses.filter((_, index) => areEqual(column(ours, index), column(theirs, index)))).toEqual([]);
});
