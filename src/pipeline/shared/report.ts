// Derives a run's report from the results of its stages. Nothing else writes a report.
import type { Product } from "../../spec/definitions.js";
import type { CheckResult } from "../../store/records/evidence.js";
import type { Manifest } from "../../store/records/manifest.js";
import type { ProductReport, ProductStatus, RunReport, Validation } from "../../store/records/run-report.js";
import { definitionHash } from "./definition-hash.js";
import type { BuildResult, ProductIdentity, ProductOutcome } from "./results.js";

export function identityOf(product: Product): ProductIdentity {
  return { id: product.id, version: product.definition.version, definition_sha256: definitionHash(product) };
}

/** For a product whose spec is not read. Its release will supply the rest. */
export function identityById(id: string): ProductIdentity {
  return { id, version: "", definition_sha256: "" };
}

export function notBuilt(status: BuildResult["status"]): BuildResult {
  const empty = { checks: [], inputs: [], failing_rows: [], blocked_by: [], warnings: [] };
  return { status, validation: "unvalidated", rows: null, quarantined: 0, ...empty };
}

/** The build result that a release's manifest records. */
function buildOf({ rows, quarantined, checks, inputs, failing_rows, reused_from }: Manifest): BuildResult {
  return {
    ...notBuilt("completed"),
    validation: validationOf(checks),
    rows,
    quarantined,
    checks,
    inputs,
    failing_rows,
    reused_from,
  };
}

function statusOf({ plan, build, commit, delivery, retried, error }: ProductOutcome): ProductStatus {
  if (commit && !delivery?.isComplete) return "partial";
  // A policy's refusal comes before any error, since trying again would not help.
  if (plan?.action === "refuse" && !plan.error) return "blocked";
  const cause = error ?? plan?.error;
  if (cause) return cause.kind === "refused" ? "blocked" : "error";
  if (commit) return commit.origin === "cached" ? "cached" : "published";
  return build?.status ?? (retried?.isObsolete ? "completed" : "error");
}

export function productReport(outcome: ProductOutcome): ProductReport {
  const { product, plan, build, commit, delivery, retried, withdrawn } = outcome;
  const manifest = commit?.manifest;
  const found = manifest && (commit.origin !== "new" || !build) ? buildOf(manifest) : (build ?? notBuilt("error"));
  const warnings = [plan?.warnings, build?.warnings, delivery?.warnings, outcome.warnings].flatMap(
    (some) => some ?? [],
  );
  const error = outcome.error ?? plan?.error ?? build?.error;
  return {
    id: product.id,
    version: manifest?.definition.version ?? product.version,
    definition_sha256: manifest?.definition_sha256 ?? product.definition_sha256,
    status: statusOf(outcome),
    validation: found.validation,
    rows: manifest?.rows ?? found.rows,
    quarantined: found.quarantined,
    checks: found.checks,
    policies: [...((commit?.origin === "stored" ? manifest?.policies : outcome.policies) ?? [])],
    inputs: found.inputs,
    failing_rows: found.failing_rows,
    release: manifest?.release ?? retried?.release ?? null,
    blocked_by: found.blocked_by,
    ports: [...(delivery?.ports ?? [])],
    warnings: [...new Set(warnings)],
    ...(found.reused_from ? { reused_from: found.reused_from } : {}),
    ...(withdrawn ? { withdrawn: [...withdrawn] } : {}),
    ...(error ? { error } : {}),
  };
}

export function validationOf(checks: readonly CheckResult[]): Validation {
  if (checks.some(({ status }) => status === "failed" || status === "error")) return "failed";
  return checks.some(({ status }) => status === "warning") ? "warning" : "passed";
}

const WORST_FIRST = ["partial", "error", "missing", "blocked", "published", "cached", "completed"] as const;

/** The status of its worst product. Skipped products do not count. */
export function runStatus({ products, error }: Pick<RunReport, "products" | "error">): RunReport["status"] {
  return (
    WORST_FIRST.find((worst) => (worst === "error" && error) || products.some(({ status }) => status === worst)) ??
    "completed"
  );
}
