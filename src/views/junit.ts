// Results as JUnit XML. CI systems store and share these files, so they contain no rows and no spec text.
import type { Problem } from "../base/errors.js";
import type { TestReport } from "../operations/test.js";
import type { Diagnostic } from "../spec/diagnostic.js";
import type { ProductReport, RunReport } from "../store/records/run-report.js";

interface Case {
  name: string;
  /** A case that passed has none, or a note as `system-out`. */
  result?: "failure" | "error" | "skipped" | "system-out";
  message?: string;
}

export interface Suite {
  name: string;
  cases: Case[];
}

/** XML 1.0 cannot hold most control characters even as references, so they are written as \u escapes. */
function escaped(text: string): string {
  return text
    .replace(
      /(?![\t\n\r])[\p{Cc}\p{Cs}\ufffe\uffff]/gu,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
    )
    .replace(/[&<>"\t\n\r]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** The text of an unexpected error is not sanitised, so it may contain data or secrets. */
function withoutInternalError(message: string): string {
  return message.replace(/Internal error: [\s\S]*/, "Internal error. See the command's output for details.");
}

function problemText({ message, remedy }: Problem): string {
  return remedy ? `${message} ${remedy}` : message;
}

function caseXml({ name, result, message: given = "" }: Case, suite: string): string {
  const opening = `    <testcase classname="${escaped(suite)}" name="${escaped(name)}"`;
  if (!result) return `${opening}/>`;
  const message = withoutInternalError(given);
  const attribute = result === "system-out" ? "" : ` message="${escaped(message.split("\n")[0] ?? "")}"`;
  return `${opening}>\n      <${result}${attribute}>${escaped(message)}</${result}>\n    </testcase>`;
}

function counts(cases: readonly Case[]): string {
  const countOf = (wanted: Case["result"]): number => cases.filter(({ result }) => result === wanted).length;
  return `tests="${cases.length}" failures="${countOf("failure")}" errors="${countOf("error")}" skipped="${countOf("skipped")}"`;
}

export function junitXml(command: string, suites: readonly Suite[]): string {
  const lines = suites.flatMap(({ name, cases }) => [
    `  <testsuite name="${escaped(name)}" ${counts(cases)}>`,
    ...cases.map((one) => caseXml(one, name)),
    "  </testsuite>",
  ]);
  const opening = `<testsuites name="dataraft ${command}" ${counts(suites.flatMap(({ cases }) => cases))}>`;
  return ['<?xml version="1.0" encoding="UTF-8"?>', opening, ...lines, "</testsuites>", ""].join("\n");
}

/** For a command that ended without a result. */
export function problemSuites(problem: Problem, diagnostics: readonly Diagnostic[] = []): Suite[] {
  const places = diagnostics.map(({ file, line, column, message }) => `${file}:${line}:${column}: ${message}`);
  const message = [problemText(problem), ...places].join("\n");
  return [{ name: "dataraft", cases: [{ name: diagnostics.length ? "specs" : "command", result: "error", message }] }];
}

/** A test case for a product that was skipped or failed for another reason than a check, policy or port. */
function productCases({ status, error, blocked_by }: ProductReport): Case[] {
  if (status === "skipped")
    return [{ name: "product", result: "skipped", message: `It needs ${blocked_by.join(", ")}.` }];
  if (!error && status !== "error" && status !== "missing") return [];
  return [
    {
      name: "product",
      result: status === "blocked" ? "failure" : "error",
      message: error ? problemText(error) : "It was not built.",
    },
  ];
}

function casesOf(product: ProductReport, command: RunReport["command"]): Case[] {
  const checks = product.checks.map(({ name, status, message }): Case => {
    const note = message ? "system-out" : undefined;
    return { name, result: status === "failed" ? "failure" : status === "error" ? "error" : note, message };
  });
  const policies = product.policies.map(({ id, when, decision, message }): Case => {
    // `run` only shows what a publish policy would decide.
    const blocks = decision === "block" && !(command === "run" && when === "publish");
    return { name: `policy:${id}`, result: blocks ? "failure" : message ? "system-out" : undefined, message };
  });
  const ports = product.ports.map(({ id, status, error, sla }): Case => {
    const name = `port:${id}`;
    if (status === "published") return { name, result: sla && "system-out", message: sla && `SLA: ${sla.status}` };
    return {
      name,
      result: status === "failed" ? "failure" : "skipped",
      message: error ? problemText(error) : status.replace("_", " "),
    };
  });
  return [...productCases(product), ...checks, ...policies, ...ports];
}

/** A further run is of another date, which its suites have in their names. */
export function runSuites(report: RunReport & { further_runs?: RunReport[] }): Suite[] {
  return [report, ...(report.further_runs ?? [])].flatMap(({ products, command, error, business_date }, index) => [
    ...products.map((product) => ({
      name: index ? `${product.id}@${business_date}` : product.id,
      cases: casesOf(product, command),
    })),
    ...(error ? problemSuites(error) : []),
  ]);
}

export function testSuites({ tests }: TestReport): Suite[] {
  return [...new Set(tests.map(({ product }) => product))].map((name) => ({
    name,
    cases: tests
      .filter(({ product }) => product === name)
      .map(({ id, failures, error }): Case => {
        if (error) return { name: id, result: "error", message: problemText(error) };
        return {
          name: id,
          result: failures.length ? "failure" : undefined,
          message: failures.map(({ message }) => message).join("\n"),
        };
      }),
  }));
}
