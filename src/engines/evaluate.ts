// Counts how many rows fail each check. Row checks share their scans.

import { assertPresent } from "../base/errors.js";
import { findNamed } from "../base/words.js";
import type { Check } from "../compile/check.js";
import { isNotTrue } from "../compile/clauses.js";
import {
  anyFailed,
  applicableRows,
  appliesFlag,
  failedFlag,
  failingRowsQuery,
  flaggedRowsQuery,
} from "../compile/flags.js";
import { from, type StoredFlow, type Tables, withTables } from "../compile/flow.js";
import type { Engine, Mode } from "./engine.js";
import { EngineError } from "./engine-error.js";

export interface Count {
  check: Check;
  failed: number;
  total: number;
  /** Why it could not be evaluated. */
  error?: EngineError;
}

export function modeOf(checks: readonly Check[]): Mode {
  return {
    nullOnDivisionByZero: true,
    serial: checks.some(({ userSql }) => userSql.some(({ facts }) => facts?.readsOrder)),
  };
}

/** From this many rows, it pays to count the built-in checks in a scan of their own. */
const LARGE_TABLE = 50_000;

async function scan(engine: Engine, flow: StoredFlow, checks: Check[], tables: Tables, filter = ""): Promise<Count[]> {
  if (!checks.length) return [];
  const sums = checks.flatMap(({ test }, index) => [
    `count_if(${failedFlag(index)})`,
    test.form === "row" && test.applies ? `count_if(${appliesFlag(index)})` : flow.rows,
  ]);
  const [row = []] = await engine.select(
    `select ${sums.join(", ")} from (${flaggedRowsQuery(flow, checks, tables)})${filter}`,
    modeOf(checks),
  );
  return checks.map((check, index) => ({ check, failed: Number(row[2 * index]), total: Number(row[2 * index + 1]) }));
}

/**
 * In a filter, the engine skips each condition that a column's statistics rule out, and need not read that column.
 * Users' SQL stays out of it, because a filter may be tried on rows outside the flow, and fail there.
 */
async function countRows(engine: Engine, flow: StoredFlow, checks: Check[], tables: Tables): Promise<Count[]> {
  // A second scan would repeat the flow's join.
  if (flow.rows < LARGE_TABLE || flow.isJoined || !engine.capabilities.isEmbedded)
    return scan(engine, flow, checks, tables);
  const isBuiltIn = ({ test, userSql }: Check): boolean => !userSql.length && test.form === "row" && !test.applies;
  const [builtIn, others] = [checks.filter(isBuiltIn), checks.filter((check) => !isBuiltIn(check))];
  return [
    ...(await scan(engine, flow, builtIn, tables, ` where ${anyFailed(builtIn)}`)),
    ...(await scan(engine, flow, others, tables)),
  ];
}

async function countAlone(engine: Engine, flow: StoredFlow, check: Check, tables: Tables): Promise<Count[]> {
  const { test } = check;
  if (test.form !== "table" && test.form !== "query") return countRows(engine, flow, [check], tables);
  const rows = applicableRows(flow, check, tables);
  const query =
    test.form === "table"
      ? `${withTables(check.userSql.slice(0, 1), rows, tables)}select cast(${isNotTrue(test.holds)} as integer), 1, count(*) from ${from(rows)}`
      : `select count(*), (select count(*) from (${rows.sql})) from (${failingRowsQuery(flow, check, tables)})`;
  const [[failed, total] = []] = await engine.select(query, modeOf([check]));
  return [{ check, failed: Number(failed), total: Number(total) }];
}

/** Returns an error that the data caused, and throws any other. */
async function orError(counting: Promise<Count[]>): Promise<Count[] | EngineError> {
  try {
    return await counting;
  } catch (error) {
    if (error instanceof EngineError && error.isDataError) return error;
    throw error;
  }
}

function distinctColumns({ test }: Check): string[] | undefined {
  return test.form === "row" ? test.distinct : undefined;
}

/** The patterns of a uniqueness check's columns. One scan can prove them all, and reading the text is most of its work. */
function patternsWithin(engine: Engine, unique: Check, checks: readonly Check[]): Check[] {
  // Only the embedded engine compares its count with the number of rows, and so notices those that a pattern left out.
  if (!engine.capabilities.isEmbedded) return [];
  const names = distinctColumns(unique)?.map((column) => `pattern:${column}`) ?? [];
  return checks.filter(({ name, test }) => test.form === "row" && names.includes(name));
}

/** The uniqueness checks and their patterns that a quick test cannot prove to pass. */
async function unprovenUniqueChecks(engine: Engine, flow: StoredFlow, checks: readonly Check[]): Promise<Check[]> {
  const unproven = new Set<Check>();
  for (const check of checks) {
    const [columns, patterns] = [distinctColumns(check), patternsWithin(engine, check, checks)];
    if (!columns) continue;
    const type = findNamed(flow.columns, columns[0] ?? "")?.type;
    const matching = patterns.length
      ? `select * from (${flaggedRowsQuery(flow, patterns, new Map())}) where not ${anyFailed(patterns)}`
      : flow.sql;
    if (!(await engine.isDistinct(matching, columns, flow.rows, type)))
      for (const one of [check, ...patterns]) unproven.add(one);
  }
  return [...unproven];
}

/** One count for each check, in their order. */
export async function evaluate(
  engine: Engine,
  flow: StoredFlow,
  checks: readonly Check[],
  tables: Tables,
): Promise<Count[]> {
  const alone = checks.filter(({ test }) => test.form === "table" || test.form === "query");
  const withKeys = new Set(checks.flatMap((check) => patternsWithin(engine, check, checks)));
  const together = checks.filter((check) => check.test.form === "row" && !check.test.distinct && !withKeys.has(check));
  // Both queries run in parallel, unless the scan needs a single thread. Both must end before an error is thrown.
  const scanning = together.length ? orError(countRows(engine, flow, together, tables)) : [];
  if (modeOf(together).serial) await scanning;
  const searching = unprovenUniqueChecks(engine, flow, checks);
  await Promise.allSettled([scanning, searching]);
  const scanned = await scanning;
  alone.push(...(await searching));
  const counts = new Map(Array.isArray(scanned) ? scanned.map((count) => [count.check, count]) : []);
  // One rule that cannot be evaluated must not hide the others.
  for (const check of Array.isArray(scanned) ? alone : [...together, ...alone]) {
    const result = await orError(countAlone(engine, flow, check, tables));
    for (const count of Array.isArray(result) ? result : [{ check, failed: 0, total: flow.rows, error: result }])
      counts.set(check, count);
  }
  return checks.map((check) => counts.get(check) ?? { check, failed: 0, total: flow.rows });
}

/** How many rows fail at least one of these row checks. */
export async function countFailingAny(
  engine: Engine,
  flow: StoredFlow,
  counts: readonly Count[],
  tables: Tables,
): Promise<number> {
  if (counts.length === 1) return assertPresent(counts[0]).failed;
  const checks = counts.map(({ check }) => check);
  const [[rows] = []] = await engine.select(
    `select count(*) from (${flaggedRowsQuery(flow, checks, tables)}) where ${anyFailed(checks)}`,
    modeOf(checks),
  );
  return Number(rows);
}
