// Turns a run, an SLA check or a failure to load the specs into findings.
import { flatMapAsync } from "../../../base/async.js";
import { sha256 } from "../../../base/hash.js";
import type { SlaEvidence } from "../../../governance/sla.js";
import type { Graph } from "../../../graph/graph.js";
import type { SpecError } from "../../../spec/diagnostic.js";
import type { Finding, Trouble } from "../../../store/alert-outbox.js";
import { PortRecords } from "../../../store/port-records.js";
import type { CheckStatus } from "../../../store/records/evidence.js";
import type { ProductReport, RunReport } from "../../../store/records/run-report.js";
import type { Store } from "../../../store/store.js";

export interface PortSla extends SlaEvidence {
  product: string;
  port: string;
  business_date: string;
}

/** A check's message is left out, because it can have totals of the data. */
function checksWith({ checks }: ProductReport, ...statuses: CheckStatus[]): Trouble["checks"] {
  return checks.flatMap(({ name, status, failed, total }) =>
    statuses.includes(status) ? { name, failed, total } : [],
  );
}

function policiesWith({ policies }: ProductReport, wanted: "block" | "warn"): string[] {
  return policies.flatMap(({ id, decision }) => (decision === wanted ? `The policy ${id} is not met.` : []));
}

function publishCommand(products: readonly string[], date: string): string {
  return `dataraft publish ${products.join(" ")} --business-date ${date}`;
}

function inspectCommand({ run_id }: RunReport): string {
  return `dataraft inspect --run ${run_id}`;
}

function failureOf(run: RunReport, product: ProductReport): Pick<Finding, "trouble" | "cause"> {
  const { id, status, inputs, error = status === "error" ? run.error : undefined } = product;
  const selected = run.products.filter((other) => run.selected.includes(other.id));
  const skipped = selected.flatMap((other) => (other.blocked_by.includes(id) ? other.id : []));
  const again = run.selected.includes(id) || skipped.length ? [id, ...skipped] : run.selected;
  const reasons = [...policiesWith(product, "block"), ...(error ? [error.message] : [])];
  const trouble: Trouble = {
    kind: status === "missing" ? "missing" : "blocked",
    status,
    checks: checksWith(product, "failed", "error"),
    reasons,
    skipped,
    commands: [
      inspectCommand(run),
      publishCommand(
        run.selected.filter((other) => again.includes(other)),
        run.business_date,
      ),
    ],
  };
  // The rows of another product are not among the inputs, so that product's inputs count too.
  const read = inputs.some((input) => "product" in input) ? run.products.map((other) => other.inputs) : inputs;
  return { trouble, cause: sha256(JSON.stringify([status, reasons, read])) };
}

function warningsOf(run: RunReport, product: ProductReport): Trouble | undefined {
  const [checks, reasons] = [checksWith(product, "warning"), policiesWith(product, "warn")];
  if (!checks?.length && !reasons.length) return undefined;
  return { kind: "warning", status: "warning", checks, reasons, commands: [inspectCommand(run)] };
}

/** Whether the product's rows go into one that keeps every date, where a later date does not make up for a gap. */
function isEachDateNeeded({ selected }: RunReport, id: string, graph?: Graph): boolean {
  return selected.some((other) => graph?.find(other)?.strategy && graph.needed([other]).has(id));
}

function buildFindings(run: RunReport, product: ProductReport, isBackfill: boolean, graph?: Graph): Finding[] {
  const { id, status, release } = product;
  if (status === "skipped") return [];
  const isUpstream = !run.selected.includes(id);
  const head = { product: id, date: run.business_date, runId: run.run_id, release: release ?? undefined, isUpstream };
  const needsEachDate = isEachDateNeeded(run, id, graph);
  if (status === "blocked" || status === "missing" || status === "error") {
    const { trouble, cause } = failureOf(run, product);
    return [{ topic: "publication", ...head, trouble, cause: needsEachDate ? undefined : cause }];
  }
  const alsoEnds = isBackfill || status === "cached" ? undefined : "earlier";
  // A cached release stands for the products that it was built from. They are not in the report.
  const unbuilt = [...(status === "cached" && graph ? graph.needed([id]) : [])].filter(
    (other) => !run.products.some((reported) => reported.id === other),
  );
  return [
    ...unbuilt.map(
      (product): Finding => ({ topic: "publication", ...head, product, release: undefined, isUpstream: true }),
    ),
    { topic: "publication", ...head, alsoEnds: needsEachDate ? undefined : alsoEnds },
    { topic: "warnings", ...head, alsoEnds, trouble: warningsOf(run, product), cause: "warnings" },
  ];
}

async function deliveryFindings(store: Store, run: RunReport, product: ProductReport): Promise<Finding[]> {
  const { id, status, release, ports } = product;
  if (!release || !["partial", "published", "cached", "completed"].includes(status)) return [];
  const releases = await store.releases(id);
  const date = run.command === "publish" ? run.business_date : releases.find(release)?.deliveredDate;
  const head = { product: id, date, runId: run.run_id, release };
  // Only `sla` begins these incidents, since every date of a backfill is late.
  const slas = ports.flatMap(({ id: port, status, sla }): Finding[] => {
    if (status !== "published" || !sla) return [];
    const topics = sla.status === "stale" ? (["deadline"] as const) : (["deadline", "freshness"] as const);
    return topics.map((topic) => ({ topic, ...head, port, alsoEnds: "earlier" }));
  });
  if (status !== "partial") {
    const isAllDelivered = !(await new PortRecords(releases).outstanding()).length;
    return [{ topic: "delivery", ...head, alsoEnds: isAllDelivered ? "all" : undefined }, ...slas];
  }
  const reasons = [
    ...ports.flatMap((port) => (port.status === "failed" ? `The port ${port.id} failed. ${port.error?.message}` : [])),
    ...[product.error ?? run.error ?? []].flat().map(({ message }) => message),
  ];
  const trouble: Trouble = { kind: "partial", status, reasons, commands: [inspectCommand(run), "dataraft retry"] };
  return [{ topic: "delivery", ...head, trouble }, ...slas];
}

export async function runFindings(
  store: Store,
  run: RunReport,
  isBackfill: boolean,
  graph?: Graph,
): Promise<Finding[]> {
  const isPublication = run.command === "publish";
  const ofProducts = await flatMapAsync(run.products, async (product) => [
    ...(isPublication ? buildFindings(run, product, isBackfill, graph) : []),
    ...(await deliveryFindings(store, run, product)),
  ]);
  // A killed run has no graph. It may be older than the mistake in the specs.
  return graph ? [{ topic: "specs", runId: run.run_id }, ...ofProducts] : ofProducts;
}

export function slaFindings(slas: readonly PortSla[]): Finding[] {
  return slas.flatMap(({ product, port, business_date: date, status, deadline, delivered_at }): Finding[] => {
    if (status === "not_due" || status === "pending") return [];
    const head = { product, port, date };
    const times = `It was due at ${deadline}${delivered_at ? `, and delivered at ${delivered_at}` : ""}.`;
    const commands = [`dataraft status ${product}`, ...(status === "missing" ? [publishCommand([product], date)] : [])];
    const trouble: Trouble = { kind: "sla", status, reasons: [times], commands };
    if (status === "missing") return [{ topic: "deadline", ...head, trouble }];
    return [
      { topic: "deadline", ...head, alsoEnds: "earlier" },
      ...(status === "late" ? [{ topic: "deadline", ...head, trouble } as const] : []),
      { topic: "freshness", ...head, alsoEnds: "earlier", trouble: status === "stale" ? trouble : undefined },
    ];
  });
}

/** Names only the places, because a diagnostic may quote the rows of a test. */
export function specFindings({ message, diagnostics }: SpecError): Finding[] {
  const reasons = [message, ...diagnostics.map(({ file, line, code }) => `${file}:${line}: ${code}`)];
  return [
    { topic: "specs", trouble: { kind: "blocked", status: "invalid", reasons, commands: ["dataraft validate"] } },
  ];
}
