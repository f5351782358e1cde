// Test results for a person: a line for each test, and under it what did not hold.
import { count, number } from "../base/words.js";
import type { TestReport, TestResult } from "../operations/test.js";
import type { Failure } from "../operations/testing/expectations.js";
import type { RowChange } from "../operations/testing/row-diff.js";
import { bold, cyan, dim, green, red, toned, yellow } from "./style.js";
import { aligned, cellOf, indented, table } from "./table.js";

/** Quoted where it could be taken for null, or its ends cannot be seen. */
function shown(value: string | null = null): string {
  return cellOf(value !== null && /^(null)?$|^\s|\s$/.test(value) ? JSON.stringify(value) : value, 80);
}

function changeRow({ change, expected, actual, columns: changed, position }: RowChange, columns: string[]): string[] {
  const cells = columns.map((name) => {
    const differs = changed ? changed.includes(name) : change === "moved" && expected?.[name] !== actual?.[name];
    return differs
      ? `${shown(actual?.[name])} ${yellow(`(expected ${shown(expected?.[name])})`)}`
      : shown((actual ?? expected)?.[name]);
  });
  return [red(position ? `row ${position}` : change), ...cells];
}

function failureLines({ message, diff }: Failure): string[] {
  if (!diff) return message.split("\n");
  const rows = table(
    ["", ...diff.columns],
    diff.rows.map((row) => changeRow(row, diff.columns)),
  );
  const more = diff.total > diff.rows.length ? [dim(`and ${number(diff.total - diff.rows.length)} more`)] : [];
  return [message, ...indented([...rows, ...more], 2)];
}

function detailsOf({ failures, error }: TestResult): string[] {
  return error ? [error.message, ...(error.remedy ? [cyan(error.remedy)] : [])] : failures.flatMap(failureLines);
}

export function testView({ tests }: TestReport, quiet: boolean): string[] {
  const listed = tests.filter(({ status }) => !quiet || status !== "passed");
  if (!listed.length) return [];
  const heads = aligned(
    listed.map(({ id, status, product }) => [
      `${status === "passed" ? green("✓") : red("✗")} ${bold(id)}`,
      toned(status),
      dim(product),
    ]),
  );
  const totals = Object.entries({ passed: "passed", failed: "failed", error: "could not run" }).flatMap(
    ([status, words]) => {
      const found = tests.filter((result) => result.status === status).length;
      return found ? `${number(found)} ${words}` : [];
    },
  );
  const lines = listed.flatMap((result, index) => [heads[index] ?? "", ...indented(detailsOf(result), 4)]);
  return [...lines, "", `${count(tests.length, "test")}: ${totals.join(", ")}.`];
}
