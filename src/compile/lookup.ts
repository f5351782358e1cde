import { identifier } from "../base/quote.js";
import { list } from "../base/words.js";
import { type Check, excludeFailedRows } from "./check.js";
import { isTrue } from "./clauses.js";
import { builtInCheck, notNullTest, uniqueTest } from "./column-checks.js";
import { columnOf, type Flow, failedConditionsOf, freshNames, from, markFailedWhen, quoted } from "./flow.js";
import type { BoundLookup } from "./plan.js";

function describeKey(columns: string[]): string {
  return columns.length > 1 ? `the key (${columns.join(", ")})` : list(columns);
}

/** Checks that the lookup table's key is never null and never duplicated. */
export function lookupKeyChecks(right: Flow, { lookup, by }: BoundLookup): Check[] {
  const [keys, table] = [by.map((pair) => pair.theirs), lookup.from.name];
  const remedy = `Give ${table} one row for each ${list(keys)}, or match on more columns.`;
  return [
    builtInCheck(
      `lookup:${table}`,
      notNullTest(right, keys),
      keys,
      `${list(keys, "or")} has no value in ${table}`,
      remedy,
    ),
    builtInCheck(
      `lookup:${table}`,
      uniqueTest(right, keys),
      keys,
      `${describeKey(keys)} is repeated in ${table}`,
      remedy,
    ),
  ];
}

export interface Join {
  /** The input rows with the looked-up columns. The caller must check that the join has not duplicated any row. */
  flow: Flow;
  /** The flow's query for when every row has a match. The engine joins dense integers twice as fast in this way. */
  allMatchedSql: string;
  /** The check for unmatched rows. Absent if they are allowed. */
  check?: Check;
  /** A query that counts the joined rows before any is dropped, and the matched rows. It reads only the keys. */
  countQuery: string;
  /** Fails the input rows that match more than once. It is slow, so it runs only if the row count is wrong. */
  multipleMatchesCheck: Check;
  /** Gives the flow to continue with if `check` blocks: later checks skip the unmatched rows. */
  markUnmatchedAsFailed: (stored: Flow) => Flow;
}

/**
 * Joins the lookup table `right` to `left`. If its key is not valid, a duplicated key matches only once, and later
 * checks skip the values that were looked up with it.
 */
export function join(left: Flow, right: Flow, step: BoundLookup, hasValidKey: boolean): Join {
  const { lookup, by } = step;
  // The names must be unused in both tables, because the lookup table gets these columns too.
  const both = { ...left, hidden: [...left.hidden, ...right.hidden] };
  const [matched = "", repeated = "", copy = ""] = freshNames(both, 3);
  const keys = quoted(by.map((pair) => pair.theirs));
  const copies = `count(*) over (partition by ${keys}) > 1 as ${repeated}`;
  const lookupRows = hasValidKey
    ? right.sql
    : `select * from (select *, ${copies}, row_number() over (partition by ${keys}) as ${copy} from (${right.sql})) where ${copy} = 1`;
  const keyFailedWhen = failedConditionsOf(by.map((pair) => columnOf(left, pair.ours)));
  const isChecked = lookup.unmatched === "block" || lookup.unmatched === "quarantine";
  const isMatched = `far.${identifier(by[0]?.theirs ?? "")} is not null`;
  const hiddenColumns = [
    ...(isChecked ? [`${isMatched} as ${matched}`] : []),
    ...(hasValidKey ? [] : [`${isTrue(`far.${repeated}`)} as ${repeated}`]),
  ];
  const selected = [
    "data.*",
    ...step.addedColumns.map(({ name, from: source }) => `far.${identifier(source)} as ${identifier(name)}`),
    ...hiddenColumns,
  ];
  const condition = by.map((pair) => `data.${identifier(pair.ours)} = far.${identifier(pair.theirs)}`).join(" and ");
  const drops = lookup.unmatched === "drop";
  const joined = (kind: string): string => `${from(left)} ${kind} join (${lookupRows}) as far on ${condition}`;
  const rowsOf = (kind: string): string => `select ${selected.join(", ")} from ${joined(kind)}`;
  const flow: Flow = {
    ...left,
    sql: rowsOf(drops ? "inner" : "left"),
    columns: [
      ...left.columns,
      ...step.addedColumns.map(({ name, from: source }) => ({
        name,
        type: columnOf(right, source).type,
        masked: columnOf(right, source).masked,
        failedValueConditions: hasValidKey ? keyFailedWhen : [...keyFailedWhen, repeated],
      })),
    ],
    hidden: [...left.hidden, ...(isChecked ? [matched] : []), ...(hasValidKey ? [] : [repeated])],
    sorted: false,
    hasUnreliableRows: left.hasUnreliableRows || (drops && keyFailedWhen.length > 0),
    pendingSteps: left.pendingSteps + 1,
  };
  const leftKeys = by.map((pair) => pair.ours);
  const problem = `${describeKey(leftKeys)} has no match in ${lookup.from.name}`;
  const remedy = `Add the missing rows to ${lookup.from.name}, or set unmatched to keep, drop or quarantine.`;
  const check: Check = {
    ...builtInCheck(`lookup:${lookup.from.name}`, { form: "row", fails: `not ${matched}` }, leftKeys, problem, remedy),
    action: lookup.unmatched === "quarantine" ? "quarantine" : "block",
    threshold: lookup.threshold,
  };
  const multipleMatches = builtInCheck(
    `lookup:${lookup.from.name}`,
    { form: "row", fails: `(select count(*) from (${lookupRows}) as far where ${condition}) > 1` },
    leftKeys,
    `${describeKey(leftKeys)} matches more than one row of ${lookup.from.name}`,
    "A collation or a type conversion makes different keys equal. Remove it, or keep one row for each such key.",
  );
  return {
    flow,
    allMatchedSql: rowsOf("inner"),
    countQuery: `select count(*), count_if(${isMatched}) from ${joined("left")}`,
    multipleMatchesCheck: multipleMatches,
    check: isChecked ? excludeFailedRows(keyFailedWhen, check) : undefined,
    markUnmatchedAsFailed: (stored) => markFailedWhen(stored, [`not ${matched}`]),
  };
}
