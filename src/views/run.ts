// A run report for a person: a line for each product, and under it whatever needs attention.
import { count, list } from "../base/words.js";
import type { SlaEvidence } from "../governance/sla.js";
import type { FailingRow } from "../operations/rows.js";
import type { PortReport, ProductReport, RunReport } from "../store/records.js";
import { checkView } from "./rows.js";
import { bold, cyan, dim, green, moment, red, toned, yellow } from "./style.js";
import { aligned, indented } from "./table.js";

export interface RunViewOptions {
  samples?: ReadonlyMap<string, FailingRow[]>;
  /** Only warnings and failures. */
  quiet?: boolean;
}

const ACCEPTED = ["completed", "published", "cached"];

function onlyDelivers(command: RunReport["command"]): boolean {
  return command === "retry" || command === "rollback";
}

export function markOf({ status, validation }: ProductReport): string {
  if (status === "skipped") return dim("-");
  return !ACCEPTED.includes(status) ? red("✗") : validation === "warning" ? yellow("!") : green("✓");
}

export function summaryOf({ status, release, rows, quarantined, blocked_by, checks }: ProductReport): string {
  if (status === "skipped") return dim(`needs ${list(blocked_by)}`);
  const failed = checks.filter((check) => check.status === "failed" || check.status === "error").length;
  const judged = failed
    ? `${failed} of ${count(checks.length, "check")} failed`
    : rows === null
      ? []
      : count(checks.length, "check");
  const aside = quarantined && rows !== null ? `${count(quarantined, "row")} quarantined` : [];
  return [release ?? [], rows === null ? [] : count(rows, "row"), aside, judged].flat().join(", ");
}

export function slaText({ status, deadline, delivered_at }: SlaEvidence): string {
  const times = [
    deadline ? `due ${moment(deadline)}` : [],
    delivered_at && status !== "met" ? `delivered ${moment(delivered_at)}` : [],
  ].flat();
  return `${toned(status)}${times.length ? ` (${times.join(", ")})` : ""}`;
}

function portLines({ id, status, location, escaped, sla, error }: PortReport): string[] {
  const notes = [
    location ?? [],
    escaped ? `${count(escaped, "formula")} written as text` : [],
    sla ? `SLA ${slaText(sla)}` : [],
  ].flat();
  const trouble = status === "failed" && error ? [error.message, ...(error.remedy ? [cyan(error.remedy)] : [])] : [];
  return [`port ${bold(id)} ${toned(status)}${notes.length ? `: ${notes.join(", ")}` : ""}`, ...indented(trouble, 2)];
}

function detailsOf(
  product: ProductReport,
  command: RunReport["command"],
  { samples, quiet }: RunViewOptions,
): string[] {
  const policies = product.policies.flatMap(({ decision, when, message }) => {
    if (decision === "pass") return [];
    const verb = command === "run" && when === "publish" ? `would ${decision} publishing` : `${decision}s`;
    return `${toned(command === "run" && when === "publish" ? "warn" : decision, `policy ${verb}`)}: ${message}`;
  });
  const checks = onlyDelivers(command) ? [] : product.checks.filter(({ status }) => status !== "passed");
  const ports = quiet && product.status !== "partial" ? [] : product.ports;
  return [
    ...(product.error ? [product.error.message, ...(product.error.remedy ? [cyan(product.error.remedy)] : [])] : []),
    ...policies,
    ...checks.flatMap((check) => checkView(check, samples?.get(product.id) ?? [])),
    ...product.warnings.map((warning) => `${yellow("warning")}: ${warning}`),
    ...ports.flatMap(portLines),
  ];
}

function conclusionOf({ command, status, products, business_date }: RunReport): string {
  const having = (...wanted: string[]): string[] =>
    products.filter((product) => wanted.includes(product.status)).map(({ id }) => id);
  const released = products
    .filter((product) => product.release && product.status !== "cached" && product.status !== "error")
    .map(({ id, release }) => `${id}@${release}`);
  if (status === "running") return "The run has not ended, or it was killed and no command has closed it yet.";
  if (status === "completed")
    return command === "run"
      ? "All checks let the data through. Nothing was published."
      : "Nothing was left to deliver.";
  if (status === "cached") return `Nothing has changed for ${business_date}, so there is no new release.`;
  const withdrawn = products.flatMap((product) => product.withdrawn ?? []);
  if (status === "published" && command === "rollback")
    return `${list(released)} is current. ${withdrawn.length ? `Withdrew ${list(withdrawn)}` : "Nothing was ranked above it"}.`;
  if (status === "published")
    return `${command === "retry" ? "Delivered" : "Published"} ${list(released)} for ${business_date}.`;
  if (status === "partial")
    return `${list(having("partial"))} has a release for ${business_date}, but not every port has it.`;
  const unfinished = `Could not finish ${list(having("error", "missing"))}`.trimEnd();
  const cause = status === "blocked" ? `Blocked by ${list(having("blocked"))}` : unfinished;
  if (command === "run") return `${cause}.`;
  if (released.length) return `${cause}. Published ${list(released)} only.`;
  return onlyDelivers(command) ? `${cause}.` : `${cause}. Nothing was published.`;
}

function nextSteps({ products, command }: RunReport): string[] {
  const withRows = onlyDelivers(command)
    ? []
    : products.filter(({ failing_rows, validation }) => failing_rows.length && validation !== "passed");
  const steps = withRows
    .slice(0, 3)
    .map(({ id }) => [cyan(`dataraft rows ${id} --out ${id}-failing.csv`), "all its failing rows, to send back"]);
  if (products.some(({ status }) => status === "partial"))
    steps.unshift([cyan("dataraft retry"), "delivers what is outstanding, once the cause is mended"]);
  return indented(aligned(steps), 2);
}

export function runView(report: RunReport, options: RunViewOptions = {}): string[] {
  const { products, command, error } = report;
  const heads = aligned(
    products.map((product) => [`${markOf(product)} ${bold(product.id)}`, toned(product.status), summaryOf(product)]),
  );
  const lines = products.flatMap((product, index) => {
    const details = detailsOf(product, command, options);
    return options.quiet && !details.length && ACCEPTED.includes(product.status)
      ? []
      : [heads[index] ?? "", ...indented(details, 4)];
  });
  if (options.quiet && !lines.length && !error) return [];
  const trouble = error ? [`${red("error:")} ${error.message} ${cyan(error.remedy ?? "")}`] : [];
  return [...lines, "", ...trouble, `${conclusionOf(report)} ${dim(`Run ${report.run_id}`)}`, ...nextSteps(report)];
}
