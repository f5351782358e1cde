// A run report as text: one line for each product, followed by anything that needs attention.
import { count, list, releaseName } from "../base/words.js";
import type { SlaEvidence } from "../governance/sla.js";
import type { FailingRow } from "../operations/rows.js";
import type { FileEvidence } from "../store/records/evidence.js";
import type { PortReport, ProductReport, RunReport } from "../store/records/run-report.js";
import { problemLines } from "./problems.js";
import { checkView } from "./rows.js";
import { bold, cyan, dim, formatTime, green, red, statusText, yellow } from "./style.js";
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

export function statusSymbol({ status, validation }: ProductReport): string {
  if (status === "skipped") return dim("-");
  return !ACCEPTED.includes(status) ? red("✗") : validation === "warning" ? yellow("!") : green("✓");
}

export function summaryOf(product: ProductReport): string {
  const { status, release, rows, quarantined, blocked_by, checks, reused_from } = product;
  if (status === "skipped") return dim(`needs ${list(blocked_by)}`);
  const failed = checks.filter((check) => check.status === "failed" || check.status === "error").length;
  const checkSummary = failed
    ? `${failed} of ${count(checks.length, "check")} failed`
    : rows === null
      ? []
      : count(checks.length, "check");
  const quarantineSummary = quarantined && rows !== null ? `${count(quarantined, "row")} quarantined` : [];
  const reused = reused_from && status !== "cached" ? "inputs unchanged" : [];
  return [release ?? [], rows === null ? [] : count(rows, "row"), quarantineSummary, checkSummary, reused]
    .flat()
    .join(", ");
}

export function slaText({ status, deadline, delivered_at }: SlaEvidence): string {
  const times = [
    deadline ? `due ${formatTime(deadline)}` : [],
    delivered_at && status !== "met" ? `delivered ${formatTime(delivered_at)}` : [],
  ].flat();
  return `${statusText(status)}${times.length ? ` (${times.join(", ")})` : ""}`;
}

function portLines({ id, status, location, escaped, sla, error }: PortReport): string[] {
  const notes = [
    location ?? [],
    escaped ? `${count(escaped, "formula")} written as text` : [],
    sla ? `SLA ${slaText(sla)}` : [],
  ].flat();
  const failure = status === "failed" ? problemLines(error) : [];
  return [
    `port ${bold(id)} ${statusText(status)}${notes.length ? `: ${notes.join(", ")}` : ""}`,
    ...indented(failure, 2),
  ];
}

/** Such as "2 title rows and 1 footer row". Empty where there are none; blank rows are not reported. */
export function leftOutText(files: readonly FileEvidence[]): string {
  const rowsOf = (kind: "titles" | "footer", noun: string): string | [] => {
    const rows = files.reduce((sum, { left_out }) => sum + (left_out?.[kind] ?? 0), 0);
    return rows ? count(rows, noun) : [];
  };
  return [rowsOf("titles", "title row"), rowsOf("footer", "footer row")].flat().join(" and ");
}

function leftOutLines({ inputs }: ProductReport): string[] {
  return inputs.flatMap((input) => {
    const files = "files" in input ? input.files.filter((file) => leftOutText([file])) : [];
    const where = files.length > 1 ? count(files.length, "file") : files[0]?.path;
    const picked =
      "files" in input &&
      input.not_picked &&
      `picked ${input.files[0]?.path} from ${count(input.not_picked.count + 1, "file")}`;
    return [picked, where && `left out ${leftOutText(files)} of ${where}`].flatMap((line) => (line ? dim(line) : []));
  });
}

function detailsOf(
  product: ProductReport,
  command: RunReport["command"],
  { samples, quiet }: RunViewOptions,
): string[] {
  const policies = product.policies.flatMap(({ decision, when, message }) => {
    if (decision === "pass") return [];
    const verb = command === "run" && when === "publish" ? `would ${decision} publishing` : `${decision}s`;
    return `${statusText(command === "run" && when === "publish" ? "warn" : decision, `policy ${verb}`)}: ${message}`;
  });
  const checks = onlyDelivers(command) ? [] : product.checks.filter(({ status }) => status !== "passed");
  const ports = quiet && product.status !== "partial" ? [] : product.ports;
  return [
    ...problemLines(product.error),
    ...(quiet || onlyDelivers(command) ? [] : leftOutLines(product)),
    ...policies,
    ...checks.flatMap((check) => checkView(check, samples?.get(product.id) ?? [])),
    ...product.warnings.map((warning) => `${yellow("warning")}: ${warning}`),
    ...ports.flatMap(portLines),
  ];
}

function conclusionOf({ command, status, products, business_date }: RunReport): string {
  const idsWithStatus = (...wanted: string[]): string[] =>
    products.filter((product) => wanted.includes(product.status)).map(({ id }) => id);
  const released = products
    .filter((product) => product.release && product.status !== "cached" && product.status !== "error")
    .map(({ id, release }) => `${id}@${release}`);
  if (status === "running") return "The run is still in progress, or it was killed and is not closed yet.";
  if (status === "completed")
    return command === "run"
      ? "No check blocked the data. This was a dry run: nothing was published."
      : "Nothing was left to deliver.";
  if (status === "cached") return `Nothing has changed for ${business_date}, so there is no new release.`;
  if (status === "published" && command === "rollback") {
    const isGroup = products.length > 1;
    const withdrawn = products.flatMap(({ id, withdrawn = [] }) =>
      withdrawn.map((one) => (isGroup ? `${id}@${one}` : one)),
    );
    const outcome = withdrawn.length ? `Withdrew ${list(withdrawn)}` : "No release had to be withdrawn";
    return `${list(released)} ${isGroup ? "are" : "is"} current. ${outcome}.`;
  }
  if (status === "published")
    return `${command === "retry" ? "Delivered" : "Published"} ${list(released)} for ${business_date}.`;
  if (status === "partial") {
    const ids = idsWithStatus("partial");
    const [has, was] = ids.length > 1 ? ["have releases", "they were"] : ["has a release", "it was"];
    return `${list(ids)} ${has} for ${business_date}, but ${was} not delivered to every port.`;
  }
  const unfinished = `Could not finish ${list(idsWithStatus("error", "missing"))}`.trimEnd();
  const cause = status === "blocked" ? `Blocked by ${list(idsWithStatus("blocked"))}` : unfinished;
  if (command === "run") return `${cause}.`;
  if (released.length) return `${cause}. Published ${list(released)} only.`;
  return onlyDelivers(command) ? `${cause}.` : `${cause}. Nothing was published.`;
}

/** A plain retry fails again on a file or table that someone changed. The remedy of such a port names --redeliver. */
function retryStep(products: readonly ProductReport[]): string[] {
  return products.some(({ ports }) => ports.some(({ error }) => error?.remedy?.includes("--redeliver")))
    ? [cyan("dataraft retry --redeliver"), "overwrite the changed file or table; first keep a copy, as described above"]
    : [cyan("dataraft retry"), "finish the delivery, after you fix the problem shown above"];
}

function nextSteps({ products, command }: RunReport): string[] {
  const withRows = onlyDelivers(command)
    ? []
    : products.filter(({ failing_rows, validation }) => failing_rows.length && validation !== "passed");
  const steps = withRows
    .slice(0, 3)
    .map(({ id }) => [cyan(`dataraft rows ${id} --out ${id}-failing.csv`), "write all failing rows to a file"]);
  if (products.some(({ status }) => status === "partial")) steps.unshift(retryStep(products));
  return indented(aligned(steps), 2);
}

function deferredLines({ products }: RunReport): string[] {
  const inputs = products.flatMap((product) => product.inputs);
  const read = inputs.flatMap((input) => ("product" in input && input.environment ? releaseName(input) : []));
  return read.length ? [dim(`Read ${list([...new Set(read)])}.`)] : [];
}

export function runView(report: RunReport, options: RunViewOptions = {}): string[] {
  const { products, command, error } = report;
  const headings = aligned(
    products.map((product) => [
      `${statusSymbol(product)} ${bold(product.id)}`,
      statusText(product.status),
      summaryOf(product),
    ]),
  );
  const lines = products.flatMap((product, index) => {
    const details = detailsOf(product, command, options);
    return options.quiet && !details.length && ACCEPTED.includes(product.status)
      ? []
      : [headings[index] ?? "", ...indented(details, 4)];
  });
  if (options.quiet && !lines.length && !error) return [];
  const errorLines = error ? [`${red("error:")} ${error.message} ${cyan(error.remedy ?? "")}`] : [];
  return [
    ...lines,
    "",
    ...deferredLines(report),
    ...errorLines,
    `${conclusionOf(report)} ${dim(`Run ${report.run_id}`)}`,
    ...nextSteps(report),
  ];
}
