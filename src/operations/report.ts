// Pure helpers for run reports.
import { sha256 } from "../base/hash.js";
import type { Product } from "../spec/definitions.js";
import type { CheckResult, ProductReport, RunReport, Validation } from "../store/records.js";

/** Of all that the definition says but its ports, which decide where a release goes and not what it is. */
export function definitionHash({ definition, contract, recipe }: Product): string {
  // An object forgets the order of keys such as `2026`.
  const ordered = [
    contract.columns,
    ...recipe.map((step) =>
      "columns" in step && step.kind !== "lookup" && step.kind !== "rename" ? step.columns : [],
    ),
  ];
  return sha256(
    JSON.stringify([{ ...definition, outputs: undefined }, ordered.map((columns) => columns.map(({ name }) => name))]),
  );
}

export function emptyReport(id: string, version: string, definition_sha256: string): ProductReport {
  return {
    id,
    version,
    definition_sha256,
    status: "error",
    validation: "unvalidated",
    rows: null,
    quarantined: 0,
    checks: [],
    policies: [],
    inputs: [],
    failing_rows: [],
    release: null,
    blocked_by: [],
    ports: [],
    warnings: [],
  };
}

export function startReport(product: Product): ProductReport {
  return emptyReport(product.id, product.definition.version, definitionHash(product));
}

export function validationOf(checks: readonly CheckResult[]): Validation {
  if (checks.some(({ status }) => status === "failed" || status === "error")) return "failed";
  return checks.some(({ status }) => status === "warning") ? "warning" : "passed";
}

const WORST_FIRST = ["partial", "error", "missing", "blocked", "published", "cached", "completed"] as const;

/** That of its worst product, skipped ones aside. */
export function runStatus({ products, error }: Pick<RunReport, "products" | "error">): RunReport["status"] {
  return (
    WORST_FIRST.find((worst) => (worst === "error" && error) || products.some(({ status }) => status === worst)) ??
    "completed"
  );
}
