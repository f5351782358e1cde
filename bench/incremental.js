// That an incremental product's cost follows what changes, and not what it has accumulated.
import { cpSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { addDays, Bench, median, printRatio, REPOSITORY } from "./support.js";

const ROWS_A_DAY = 100_000;
const FIRST = "2025-01-01";
const COLUMNS = { id: "string", seq: "integer", op: "string", amount: "decimal(12,2)", note: "string" };

/** Text keys in no order. */
function changes(keys, seq, op = "'U'") {
  return `select 'C-' || left(md5(cast(n as varchar)), 16) as id, ${seq} as seq, ${op} as op,
    printf('%.2f', hash(n, ${seq}) % 99999 / 100) as amount, 'ref ' || n % 977 as note from (${keys}) as keys(n)`;
}

function product(incremental, file = "in/{business_date}.csv") {
  return new Bench().product("t", { source: { file }, contract: { key: "id", columns: COLUMNS }, incremental });
}

function sizeOf(bench) {
  const names = readdirSync(bench.path("releases"), { recursive: true });
  return {
    entries: names.length,
    bytes: names.reduce((sum, name) => sum + statSync(join(bench.root, "releases", name)).size, 0),
  };
}

/** Publishes the date, and takes the store back to where it was. Data files are never changed, so they are not copied. */
function trial(bench, line) {
  const isKept = (path) => /\/v\d{6}(\/|$)/.test(path);
  const before = new Set(readdirSync(bench.path("releases/t")));
  cpSync(bench.path("releases"), bench.path("saved"), { recursive: true, filter: (path) => !isKept(path) });
  const { seconds } = bench.once(line);
  for (const name of readdirSync(bench.path("releases/t")))
    if (!before.has(name) || !isKept(`/${name}`)) bench.remove(`releases/t/${name}`);
  cpSync(bench.path("saved"), bench.path("releases"), { recursive: true });
  bench.remove("saved");
  return seconds;
}

async function append() {
  const [year, young] = [product("append"), product("append")];
  const publish = (day) => `publish t --business-date ${addDays(FIRST, day - 1)}`;
  const sizes = new Map();
  for (let day = 1; day <= 365; day++) {
    const rows = changes(`from range(${day * ROWS_A_DAY}, ${(day + 1) * ROWS_A_DAY})`, 1);
    for (const bench of day <= 10 ? [year, young] : [year]) {
      await bench.write(`in/${addDays(FIRST, day - 1)}.csv`, rows);
      if (day < (bench === year ? 365 : 10)) bench.once(publish(day));
    }
    if (day === 36 || day === 360) sizes.set(day, sizeOf(year));
  }
  const times = Array.from({ length: 7 }, () => [trial(year, publish(365)), trial(young, publish(10))]);
  printRatio("append, day 365 against day 10", times);
  const rebuild = product(undefined, join(year.root, "in/*.csv")).once(publish(365));
  printRatio("append, day 365 against a rebuild", [[median(times.map(([late]) => late)), rebuild.seconds]]);
  for (const measure of ["bytes", "entries"])
    console.log(
      `append, ${measure} of 360 days against 36: ${(sizes.get(360)[measure] / sizes.get(36)[measure]).toFixed(2)}x`,
    );
}

async function merge() {
  const bench = product({ strategy: "merge", order_by: "seq", delete_when: "op = 'D'" });
  await bench.write(`in/${FIRST}.csv`, changes("from range(10000000)", 1));
  bench.once(`publish t --business-date ${FIRST}`);
  const next = addDays(FIRST, 1);
  // Mostly updates, with some new keys and some deletes.
  await bench.write(`in/${next}.csv`, changes("select range * 211 from range(50000)", 2, "if(n % 10 = 0, 'D', 'U')"));
  const copy = `const { DuckDBInstance } = require(${JSON.stringify(join(REPOSITORY, "node_modules/@duckdb/node-api"))});
    DuckDBInstance.create().then((database) => database.connect())
      .then((session) => session.run("copy (from 'releases/t/v000001/part-0.parquet') to 'copy.parquet'"))`;
  const times = Array.from({ length: 7 }, () => [
    trial(bench, `publish t --business-date ${next}`),
    bench.node(["-e", copy]).seconds,
  ]);
  printRatio("merge, 50,000 changes into 10,000,000 rows against DuckDB's copy of the table", times);
}

export async function incremental(parts) {
  for (const [name, scenario] of Object.entries({ append, merge }))
    if (!parts.length || parts.includes(name)) await scenario();
}
