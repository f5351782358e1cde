// Compares a run's report with what a test expects.
import { assertPresent } from "../../base/errors.js";
import { list } from "../../base/words.js";
import type { Graph } from "../../graph/graph.js";
import { qualifiedCheck } from "../../project/check-names.js";
import type { ProductTest } from "../../spec/read-test.js";
import type { ExpectSpec } from "../../spec/schema/test.js";
import type { CheckStatus } from "../../store/records/evidence.js";
import type { ProductReport, RunReport } from "../../store/records/run-report.js";
import type { RowChange } from "./row-diff.js";

export interface Failure {
  /** The key of `expect` that is not met. */
  expectation: keyof ExpectSpec;
  /** It contains no row values. */
  message: string;
  /** The first rows that differ, and how many do. */
  diff?: { columns: string[]; total: number; rows: RowChange[] };
}

const STATUSES: Record<"failed" | "warned", CheckStatus[]> = { failed: ["failed", "error"], warned: ["warning"] };

/** Maps `product.check` to the message of each check that failed or warned. */
function checksWithOutcome(key: keyof typeof STATUSES, { products }: RunReport): Map<string, string> {
  return new Map(
    products.flatMap(({ id, checks }) =>
      checks
        .filter(({ status }) => STATUSES[key].includes(status))
        .map(({ name, message }) => [`${id}.${name}`, message] as const),
    ),
  );
}

function checkFailures(
  key: keyof typeof STATUSES,
  { spec, expect }: ProductTest,
  report: RunReport,
  graph: Graph,
): Failure[] {
  const expected = expect[key]?.map((name) => qualifiedCheck(graph, spec.product, name));
  if (!expected) return [];
  const actual = checksWithOutcome(key, report);
  const messages = [
    ...expected
      .filter((name) => !actual.has(name))
      .map((name) => `Expected ${name} to ${key === "failed" ? "fail" : "warn"}, but it did not.`),
    ...[...actual]
      .filter(([name]) => !expected.includes(name))
      .map(([name, why]) => `${name} ${key} unexpectedly: ${why}`),
  ];
  return messages.map((message) => ({ expectation: key, message }));
}

function expectsFailure({ failed = [], validation, policies = {}, ports = {} }: ExpectSpec): boolean {
  const isStopped = [...Object.values(policies), ...Object.values(ports)].some((outcome) =>
    ["block", "failed", "not_attempted"].includes(outcome),
  );
  return failed.length > 0 || validation === "failed" || isStopped;
}

/** Explains why products were stopped. Failed checks are omitted if the test lists its expected failures. */
function reasons(report: RunReport, { failed }: ExpectSpec): string[] {
  return [
    ...(failed ? [] : [...checksWithOutcome("failed", report)].map(([name, why]) => `${name} failed: ${why}`)),
    ...report.products.flatMap(({ status, error, policies, ports }) => [
      ...policies.flatMap(({ decision, message }) => (status === "blocked" && decision === "block" ? message : [])),
      ...[error, ...ports.map((port) => port.error)].flatMap((problem) => problem?.message ?? []),
    ]),
  ];
}

function statusFailures({ expect }: ProductTest, { id, status }: ProductReport, report: RunReport): Failure[] {
  const isMet = expect.status
    ? status === expect.status
    : expectsFailure(expect) || status === "completed" || status === "published";
  if (isMet) return [];
  const message = [
    `Expected ${id} to be ${expect.status ?? "accepted"}, but it is ${status}.`,
    ...reasons(report, expect),
  ].join("\n");
  return [{ expectation: "status", message }];
}

function publicationFailures(expect: ExpectSpec, { policies, ports }: ProductReport): Failure[] {
  const kinds = [
    ["policies", "the policy", policies.map(({ id, decision }) => [id, decision])],
    ["ports", "the port", ports.map(({ id, status }) => [id, status])],
    ["sla", "the SLA of", ports.map(({ id, sla }) => [id, sla?.status])],
  ] as const;
  return kinds.flatMap(([expectation, what, results]) =>
    Object.entries(expect[expectation] ?? {}).flatMap(([id, expected]) => {
      const actual = results.flatMap(([other, outcome]) => (other === id && outcome) || []);
      if (actual.length && actual.every((outcome) => outcome === expected)) return [];
      const found = actual.length ? `it is ${list(actual)}` : "it has no result";
      return { expectation, message: `Expected ${expected} for ${what} ${id}, but ${found}.` };
    }),
  );
}

export function testedProductReport({ products }: RunReport, { spec }: ProductTest): ProductReport {
  return assertPresent(products.find(({ id }) => id === spec.product));
}

/** Checks every expectation except `rows`. */
export function reportFailures(test: ProductTest, report: RunReport, graph: Graph): Failure[] {
  const { validation } = test.expect;
  const product = testedProductReport(report, test);
  const validationFailure: Failure = {
    expectation: "validation",
    message: `Expected the validation to be ${validation}, but it is ${product.validation}.`,
  };
  return [
    ...statusFailures(test, product, report),
    ...(validation && validation !== product.validation ? [validationFailure] : []),
    ...checkFailures("failed", test, report, graph),
    ...checkFailures("warned", test, report, graph),
    ...publicationFailures(test.expect, product),
  ];
}
