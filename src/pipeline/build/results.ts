// Turns counts of failing rows into check results.
import { count, number, shellWord } from "../../base/words.js";
import type { Count } from "../../engines/evaluate.js";
import type { Threshold } from "../../spec/threshold.js";
import type { CheckResult, CheckStatus } from "../../store/records/evidence.js";

const SEVERITY: CheckStatus[] = ["passed", "warning", "failed", "error"];

/** Applies the threshold of `quarantine_invalid` to the total of invalid rows, wherever they are found. */
export class QuarantineLimit {
  #failed = 0;
  #rows = 0;

  constructor(readonly threshold: Threshold) {}

  addFailures(failed: number, total: number): boolean {
    this.#rows = Math.max(this.#rows, this.#failed + total);
    this.#failed += failed;
    return this.threshold.allows(failed, total) && this.threshold.allows(this.#failed, this.#rows);
  }
}

/** `allowed` is whether the failures are within the threshold. */
export function resultOf({ check, failed, total, error }: Count, allowed: boolean): CheckResult {
  const { name, action, threshold, problem, remedy, columns } = check;
  const result = { name, failed, total, ...(action === "block" ? {} : { action }) };
  if (error)
    return {
      ...result,
      status: "error",
      message: `It could not be evaluated: ${error.message}.`,
      remedy: error.remedy,
    };
  if (!failed) return { ...result, status: "passed", message: "" };
  const rows = check.test.form === "query" ? count(failed, "row") : `${number(failed)} of ${count(total, "row")}`;
  const what = check.test.form === "table" ? `${problem}.` : `${rows}: ${problem}.`;
  const limit =
    threshold.text === "0" ? "" : ` That is ${allowed ? "within" : "above"} the threshold of ${threshold.text}.`;
  const status = {
    block: allowed ? "passed" : "failed",
    warn: allowed ? "passed" : "warning",
    quarantine: allowed ? "warning" : "failed",
  } as const;
  const quarantined = action === "quarantine" && allowed ? " They are quarantined." : "";
  return { ...result, status: status[action], message: `${what}${limit}${quarantined}`, remedy, columns };
}

/** The result of a check on a whole table, which counts as one row. */
export function tableResult(name: string, problems: readonly string[], remedy: string): CheckResult {
  if (!problems.length) return { name, status: "passed", failed: 0, total: 1, message: "" };
  return { name, status: "failed", failed: 1, total: 1, message: problems.join(" "), remedy };
}

/** A check can run twice, such as a type check on an input and on the output. The report has one result for it. */
export function mergeResults(first: CheckResult | undefined, next: CheckResult): CheckResult {
  if (!first?.message) return next;
  if (!next.message) return first;
  const worse = SEVERITY.indexOf(next.status) > SEVERITY.indexOf(first.status) ? next : first;
  const failed = first.failed + next.failed;
  return {
    ...worse,
    failed,
    total: Math.max(first.total, next.total, failed),
    message: `${first.message} ${next.message}`,
  };
}

/** A failure that someone has let through stays visible as a warning. */
export function asAccepted({ remedy, ...result }: CheckResult, accepted: CheckResult["accepted"]): CheckResult {
  const message = `${result.message} Accepted by ${accepted?.by}: ${accepted?.reason}`;
  return { ...result, status: "warning", message, accepted };
}

/** Ends the remedy of a check that `--accept` can let through. */
export function acceptHint(check: string): string {
  return `publish with \`--accept ${shellWord(check)} --reason TEXT\`.`;
}
