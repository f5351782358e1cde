// Test results as text: one line for each test, followed by its failed expectations.
import { count, number } from "../base/words.js";
import type { Failure } from "../features/testing/expectations.js";
import type { RowChange } from "../features/testing/row-diff.js";
import type { TestReport, TestResult } from "../operations/test.js";
import { problemLines } from "./problems.js";
import { bold, dim, green, red, statusText, yellow } from "./style.js";
import { aligned, cellOf, indented, table } from "./table.js";

/** Quotes a value that is empty, is the text "null", or starts or ends with whitespace. */
function valueText(value: string | null = null): string {
  return cellOf(value !== null && /^(null)?$|^\s|\s$/.test(value) ? JSON.stringify(value) : value, 80);
}

function changeRow({ change, expected, actual, columns: changed, position }: RowChange, columns: string[]): string[] {
  const cells = columns.map((name) => {
    const differs = changed ? changed.includes(name) : change === "moved" && expected?.[name] !== actual?.[name];
    return differs
      ? `${valueText(actual?.[name])} ${yellow(`(expected ${valueText(expected?.[name])})`)}`
      : valueText((actual ?? expected)?.[name]);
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
  return error ? problemLines(error) : failures.flatMap(failureLines);
}

export function testView({ tests }: TestReport, quiet: boolean): string[] {
  const listed = tests.filter(({ status }) => !quiet || status !== "passed");
  if (!listed.length) return quiet ? [] : ["No test is selected."];
  const headings = aligned(
    listed.map(({ id, status, product }) => [
      `${status === "passed" ? green("✓") : red("✗")} ${bold(id)}`,
      statusText(status),
      dim(product),
    ]),
  );
  const totals = Object.entries({ passed: "passed", failed: "failed", error: "could not run" }).flatMap(
    ([status, words]) => {
      const found = tests.filter((result) => result.status === status).length;
      return found ? `${number(found)} ${words}` : [];
    },
  );
  const lines = listed.flatMap((result, index) => [headings[index] ?? "", ...indented(detailsOf(result), 4)]);
  return [...lines, "", `${count(tests.length, "test")}: ${totals.join(", ")}.`];
}
