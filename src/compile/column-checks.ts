import { assertPresent } from "../base/errors.js";
import { identifier, literal } from "../base/quote.js";
import { list } from "../base/words.js";
import type { Column, Literal } from "../spec/definitions.js";
import { NO_FAILURES } from "../spec/threshold.js";
import { type ColumnType, typeName } from "../types/column-type.js";
import { engineType } from "../types/engine-types.js";
import { type Check, type CheckTest, excludeFailedRows } from "./check.js";
import { enumPattern, LONG_ENUM } from "./enum-pattern.js";
import { anyOf, columnOf, type Flow, type FlowColumn, failedConditionsOf, quoted } from "./flow.js";

const REMEDY = "Correct the rows, or change the contract if they are right.";

export function builtInCheck(
  name: string,
  test: CheckTest,
  columns: string[],
  problem: string,
  remedy = REMEDY,
): Check {
  return { name, test, action: "block", threshold: NO_FAILURES, userSql: [], columns, problem, remedy };
}

/** The type for a contract's literals. A `min` or `max` may have more digits than its decimal column. */
export function literalType(type: ColumnType): ColumnType {
  return type.kind === "decimal" ? { ...type, precision: 38 } : type;
}

function constant({ dialect }: Flow, { exact }: Literal, type: ColumnType): string {
  const text = assertPresent(exact);
  const digits = text.replace(/\D/g, "").length;
  const narrowest =
    type.kind === "decimal" ? { ...type, precision: Math.min(38, Math.max(type.precision, digits)) } : type;
  return dialect.fromText(literal(text), engineType(narrowest));
}

export function typeCheck({ name, rejected }: FlowColumn, type: ColumnType): Check {
  const test: CheckTest = rejected ? { form: "row", fails: `${rejected.text} is not null` } : { form: "proven" };
  const problem = `${name} is not ${type.kind === "integer" ? "an" : "a"} ${typeName(type)}`;
  return {
    ...builtInCheck(`type:${name}`, test, [name], problem, "Correct the values, or change the column's type."),
    isValidityCheck: true,
  };
}

/** Fails each row in which one of the columns is null. */
export function notNullTest(flow: Flow, names: readonly string[]): CheckTest {
  const nullable = names.filter((name) => !columnOf(flow, name).hasNoNulls);
  return nullable.length
    ? { form: "row", fails: anyOf(nullable.map((name) => `${identifier(name)} is null`)) }
    : { form: "proven" };
}

/** Fails every row of a duplicated value. Nulls and values that already failed a check do not count as duplicates. */
export function uniqueTest(flow: Flow, names: string[]): CheckTest {
  if (flow.distinct.some((unique) => unique.every((name) => names.includes(name)))) return { form: "proven" };
  const isSkipped = anyOf([
    ...names.map((name) => `${identifier(name)} is null`),
    ...failedConditionsOf(names.map((name) => columnOf(flow, name))),
  ]);
  return {
    form: "row",
    fails: `not ${isSkipped} and count(*) over (partition by ${quoted(names)}, ${isSkipped}) > 1`,
    distinct: names,
  };
}

/** `target` is the table that has the referenced column. */
export function referenceCheck(flow: Flow, column: Column, target: Flow): Check | undefined {
  const { product, column: targetColumn } = assertPresent(column.references);
  const referring = columnOf(flow, column.name);
  const { name } = referring;
  const targetValues = `select ${identifier(targetColumn)} from (${target.sql}) where ${identifier(targetColumn)} is not null`;
  const test: CheckTest = {
    form: "row",
    fails: `${identifier(name)} is not null and ${identifier(name)} not in (${targetValues})`,
  };
  const remedy = `Correct the rows, or add the missing values to ${product}.`;
  return excludeFailedRows(referring.failedValueConditions, {
    ...builtInCheck(`references:${name}`, test, [name], `${name} is not in ${product}.${targetColumn}`, remedy),
    isValidityCheck: true,
  });
}

/** The checks for a column's settings. A null passes all of them except `nullable: false`. */
export function settingChecks(flow: Flow, column: Column): Check[] {
  const { name, type, min, max, pattern, minLength, maxLength } = column;
  const { failedValueConditions: failedWhen, matches } = columnOf(flow, name);
  const value = identifier(name);
  const checks: Check[] = [];
  const add = (kind: string, test: string | CheckTest, problem: string, remedy?: string, isJoin?: boolean): void => {
    const rowTest: CheckTest = typeof test === "string" ? { form: "row", fails: test } : test;
    const check = builtInCheck(`${kind}:${name}`, rowTest, [name], `${name} ${problem}`, remedy);
    const remaining = excludeFailedRows(failedWhen, { ...check, isValidityCheck: true, isJoin });
    if (remaining) checks.push(remaining);
  };
  const unlessProven = (by: string | undefined, fails: string): string | CheckTest =>
    matches && matches === by ? { form: "proven" } : fails;
  if (!column.nullable)
    add("not_null", notNullTest(flow, [name]), "has no value", "Add values, or set nullable: true on the column.");
  if (column.unique) add("unique", uniqueTest(flow, [name]), "is repeated");
  if (column.enum) {
    const values = column.enum.map((entry) => constant(flow, entry, type));
    const isJoin = values.length > LONG_ENUM;
    const allowed = isJoin ? `values (${values.join("), (")})` : values.join(", ");
    const texts = column.enum.map(({ text }) => text);
    add(
      "enum",
      unlessProven(enumPattern(column), `${value} not in (${allowed})`),
      `is not ${list(texts, "or")}`,
      REMEDY,
      isJoin,
    );
  }
  if (min) add("min", `${value} < ${constant(flow, min, type)}`, `is below ${min.text}`);
  if (max) add("max", `${value} > ${constant(flow, max, type)}`, `is above ${max.text}`);
  if (pattern !== undefined) {
    const fails = `not ${flow.dialect.matchesPattern(value, pattern)}`;
    add("pattern", unlessProven(pattern, fails), `does not match ${pattern}`);
  }
  if (minLength !== undefined || maxLength !== undefined) {
    const bounds = [
      minLength ? `shorter than ${minLength}` : [],
      maxLength === undefined ? [] : `longer than ${maxLength}`,
    ].flat();
    const fails = `length(${value}) not between ${minLength ?? 0} and ${maxLength ?? 2 ** 53}`;
    add("length", fails, `is ${list(bounds, "or")} characters`);
  }
  return checks;
}

export function keyCheck(flow: Flow, key: string[]): Check | undefined {
  const remedy = "Remove the duplicate rows, or add a column to the key.";
  const check = builtInCheck(
    "unique_key",
    uniqueTest(flow, key),
    key,
    `the key (${key.join(", ")}) is repeated`,
    remedy,
  );
  return excludeFailedRows(failedConditionsOf(key.map((name) => columnOf(flow, name))), check);
}
