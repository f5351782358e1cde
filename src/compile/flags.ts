import { RESERVED_PREFIX } from "../spec/names.js";
import type { Check } from "./check.js";
import { allBut, isTrue } from "./clauses.js";
import { anyOf, type Flow, freshName, from, parenthesised, type Tables, withTables } from "./flow.js";

export function failedFlag(index: number): string {
  return `${RESERVED_PREFIX}failed${index}`;
}

export function appliesFlag(index: number): string {
  return `${RESERVED_PREFIX}applies${index}`;
}

export function anyFailed(checks: readonly Check[], among: (check: Check) => boolean = () => true): string {
  return anyOf(checks.flatMap((check, index) => (among(check) ? failedFlag(index) : [])));
}

/** The flow's rows, with a flag for each row check. Failed rows are counted, kept and quarantined from this. */
export function flaggedRowsQuery(flow: Flow, checks: readonly Check[], tables: Tables): string {
  const flags = checks.flatMap(({ test }, index) => {
    if (test.form !== "row") return [];
    return [
      `${isTrue(test.fails)} as ${failedFlag(index)}`,
      ...(test.applies ? [`${test.applies} as ${appliesFlag(index)}`] : []),
    ];
  });
  const fragments = checks.flatMap((check) => check.userSql);
  return `${withTables(fragments, flow, tables)}select ${["*", ...flags].join(", ")} from ${from(flow)}`;
}

/** The rows that a table check or query check applies to: those that match its `where`. */
export function applicableRows(flow: Flow, check: Check, tables: Tables): Flow {
  const { test } = check;
  if (test.form === "proven" || !test.applies) return flow;
  const keep = freshName(flow);
  const withCondition = `${withTables(check.userSql.slice(1), flow, tables)}select *, ${test.applies} as ${keep} from ${from(flow)}`;
  return { ...flow, sql: `select ${allBut(flow, [keep])} from (${withCondition}) where ${keep}` };
}

/** The failing rows that a query check returns. */
export function failingRowsQuery(flow: Flow, check: Check, tables: Tables): string {
  if (check.test.form !== "query") throw new Error(`${check.name} is not a query check`);
  return `${withTables([check.test.sql], applicableRows(flow, check, tables), tables)}select * from ${parenthesised(check.test.sql)}`;
}
