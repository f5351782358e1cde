// What each stage returns for one product. Results are immutable, and report.ts derives the report from them.
import type { Problem } from "../../base/errors.js";
import type { PolicyDecision } from "../../governance/policy.js";
import type { Statistics } from "../../governance/statistics.js";
import type { Manifest } from "../../store/records/manifest.js";
import type { PortReport, ProductReport } from "../../store/records/run-report.js";

export type ProductIdentity = Readonly<Pick<ProductReport, "id" | "version" | "definition_sha256">>;

/** Whether a selected product may be released, and whether it needs to be. */
export interface ProductPlan {
  readonly action: "build" | "reuse" | "refuse";
  /** With `reuse`: the release that already holds what a build would give. */
  readonly cached?: Manifest;
  readonly warnings: readonly string[];
  /** With `refuse`, unless a policy is the reason. */
  readonly error?: Problem;
}

export type BuildResult = Readonly<
  Pick<
    ProductReport,
    | "validation"
    | "rows"
    | "quarantined"
    | "checks"
    | "inputs"
    | "failing_rows"
    | "blocked_by"
    | "warnings"
    | "error"
    | "reused_from"
  > & { status: "completed" | "blocked" | "missing" | "error" | "skipped"; statistics?: Statistics }
>;

/** The release that the product's ports are to get. */
export interface Commit {
  readonly manifest: Manifest;
  /** `stored`: an earlier run made it, and this one only delivers it. */
  readonly origin: "new" | "cached" | "stored";
}

export interface DeliveryResult {
  readonly ports: readonly PortReport[];
  readonly warnings: readonly string[];
  /** No port is left outstanding. */
  readonly isComplete: boolean;
}

/** The results of the stages that a product has reached. */
export interface ProductOutcome {
  readonly product: ProductIdentity;
  readonly policies?: readonly PolicyDecision[];
  readonly plan?: ProductPlan;
  readonly build?: BuildResult;
  readonly commit?: Commit;
  readonly delivery?: DeliveryResult;
  /** For `retry`: the release that was retried. With `isObsolete`, there was nothing left to deliver. */
  readonly retried?: { release: string; isObsolete?: boolean };
  /** The releases that a rollback withdrew. */
  readonly withdrawn?: readonly string[];
  /** An error from outside the stages, such as a timeout while waiting for a lock. */
  readonly error?: Problem;
  readonly warnings?: readonly string[];
}
