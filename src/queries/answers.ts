// What `status` says about one product.
import type { LifecycleState } from "../governance/lifecycle.js";
import type { SlaStatus } from "../governance/sla.js";
import type { Integrity } from "../store/integrity.js";
import type { ProductStatus, Validation } from "../store/records/run-report.js";
import type { Failure } from "./failure.js";

export interface ProductAnswers {
  id: string;
  /** The current release. */
  release: string | null;
  business_date: string | null;
  /**
   * The status of the last run, or of a failed publication that is not yet fixed. `running` can also be a killed run
   * that no command has closed yet.
   */
  execution: ProductStatus | "running" | "never_run" | "unknown";
  /** The result of the last run that checked the product. */
  validation: Validation;
  delivery: "published" | "partial" | "modified" | "missing" | "unpublished" | "no_ports" | "unknown";
  /** The worst among its ports, each for its latest due date. */
  sla: SlaStatus | "none" | "unknown";
  /** The integrity of the current release. */
  integrity: Integrity["status"] | "unreleased";
  dependencies: "ok" | "blocked" | "changed" | "none" | "unknown";
  /** The dates that were built from rows which have been corrected since. */
  stale_dates: string[];
  lifecycle: LifecycleState | "unknown";
  /** Whether it can be trusted now, and as of which business date. */
  trust: {
    level: "trusted" | "caution" | "outdated" | "failed" | "unreleased" | "never_run" | "retired" | "unknown";
    sentence: string;
  };
  /** Why the run that `execution` describes failed. */
  failure: Failure | null;
  /** Each problem, with the command that fixes it. */
  notes: { problem: string; command?: string }[];
}
