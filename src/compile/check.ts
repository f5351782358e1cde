// The one representation that column types, column settings, keys, rules and lookups all compile to.
import type { Action, Sql } from "../spec/definitions.js";
import type { Threshold } from "../spec/threshold.js";
import { ALWAYS, anyOf } from "./flow.js";

export type Test =
  /** The plan shows that no row can fail. */
  | { form: "proven" }
  /** `fails` and `applies` are conditions on a row. With `distinct`, no row fails if those columns never repeat. */
  | { form: "row"; fails: string; applies?: string; distinct?: string[] }
  /** `holds` is an aggregate over the rows for which `applies` is true. */
  | { form: "table"; holds: string; applies?: string }
  /** Returns the offending rows. */
  | { form: "query"; sql: Sql; applies?: string };

export interface Check {
  name: string;
  test: Test;
  action: Action;
  threshold: Threshold;
  /** The users' SQL inside the test. */
  pieces: Sql[];
  /** The columns that it is about. */
  columns: string[];
  /** What is wrong with the rows that fail. Like the remedy, it holds no value from the data. */
  problem: string;
  remedy: string;
  /** It judges a column's type or settings, which `quarantine_invalid` covers. */
  invalid?: boolean;
}

/** Leaves the rows that are in doubt out of a check; undefined where that is all of them. */
export function sparing(doubts: readonly string[], check: Check): Check | undefined {
  const { test } = check;
  if (!doubts.length || test.form === "proven") return check;
  if (doubts.includes(ALWAYS) || test.form !== "row") return undefined;
  return { ...check, test: { ...test, fails: `case when ${anyOf(doubts)} then false else ${test.fails} end` } };
}
