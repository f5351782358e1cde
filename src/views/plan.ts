import { count, list } from "../base/words.js";
import type { Plan, PlannedProduct } from "../operations/plan.js";
import { diffView } from "./diff.js";
import { bold, dim, green, red, statusText, yellow } from "./style.js";
import { aligned, indented } from "./table.js";

/** What is to be said about a product apart from its rows. */
export type Finding = [level: string, text: string];

export function findingsOf({ changes, checks, policies, blocked_by, warnings, error }: PlannedProduct): Finding[] {
  const withRemedy = (message: string, remedy = ""): string => `${message} ${remedy}`.trim();
  return [
    ...changes.map(({ severity, field, message }): Finding => [severity, `${field} ${message}`]),
    ...checks.map(({ status, name, message, remedy }): Finding => [status, `${name}: ${withRemedy(message, remedy)}`]),
    ...policies.map(({ decision, message }): Finding => [decision, message]),
    ...(error ? [["error", withRemedy(error.message, error.remedy)] as Finding] : []),
    ...(blocked_by.length ? [["skipped", `It needs ${list(blocked_by)}.`] as Finding] : []),
    ...warnings.map((warning): Finding => ["note", warning]),
  ];
}

/** Such as "new" or "blocked, breaking". */
export function verdictOf({ status, changes, is_new }: PlannedProduct): string {
  const words = [
    status === "completed" || status === "cached" ? (is_new ? "new" : "changed") : status,
    changes.some(({ severity }) => severity === "breaking") ? "breaking" : [],
  ];
  return words.flat().join(", ");
}

function isFine(product: PlannedProduct): boolean {
  return ["new", "changed"].includes(verdictOf(product));
}

export function summaryOf({ products }: Plan): string {
  if (!products.length) return "Nothing has changed compared with the current releases.";
  const stopped = products.filter((product) => !isFine(product)).length;
  const problems = `${stopped || "none"} ${stopped > 1 ? "have" : "has"} a problem`;
  return `${count(products.length, "product")} would change, and ${problems}.`;
}

const COLOURS: Record<string, (text: string) => string> = { breaking: red, review: yellow, safe: green };

function productLines(product: PlannedProduct): string[] {
  const { id, business_date, rows, diff, downstream } = product;
  const findings = findingsOf(product).map(([level, text]) => [(COLOURS[level] ?? statusText)(level), text]);
  const facts = [business_date ?? [], rows === null ? [] : count(rows, "row")].flat().join(", ");
  const details = [
    ...aligned(findings),
    ...(diff ? diffView(diff) : []),
    ...(downstream.length ? [`Downstream: ${list(downstream)}`] : []),
  ];
  const verdict = (isFine(product) ? green : red)(verdictOf(product));
  return [`${bold(id)}  ${verdict}  ${dim(facts)}`.trimEnd(), ...indented(details, 2), ""];
}

export function planView(plan: Plan, quiet: boolean): string[] {
  const shown = plan.products.filter((product) => !quiet || !isFine(product));
  return quiet && !shown.length ? [] : [...shown.flatMap(productLines), summaryOf(plan)];
}
