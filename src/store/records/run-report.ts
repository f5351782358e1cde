// The stored record of a run. It is also the JSON output of the command.
import type { Problem } from "../../base/errors.js";
import type { PolicyDecision } from "../../governance/policy.js";
import type { SlaEvidence } from "../../governance/sla.js";
import type { PlainVariables } from "../../spec/variables.js";
import type { CheckResult, InputEvidence, RowFile } from "./evidence.js";

export type Validation = "passed" | "warning" | "failed" | "unvalidated";
export type ProductStatus =
  "completed" | "published" | "cached" | "partial" | "blocked" | "missing" | "error" | "skipped";
export type PortStatus = "published" | "failed" | "not_attempted" | "superseded";

export interface PortReport {
  id: string;
  status: PortStatus;
  location?: string;
  /** The hash of the delivered file. */
  sha256?: string;
  /** Cells that got a leading apostrophe. */
  escaped?: number;
  /** When this release was delivered to the port. */
  delivered_at?: string;
  error?: Problem;
  sla?: SlaEvidence;
}

export interface ProductReport {
  id: string;
  version: string;
  /** Changes whenever the product's definition does. */
  definition_sha256: string;
  status: ProductStatus;
  validation: Validation;
  /** Accepted rows; once there is a release, its rows. */
  rows: number | null;
  quarantined: number;
  checks: CheckResult[];
  policies: PolicyDecision[];
  inputs: InputEvidence[];
  failing_rows: RowFile[];
  release: string | null;
  blocked_by: string[];
  ports: PortReport[];
  warnings: string[];
  /** The earlier run that read and checked the same inputs, if this run took over its result. */
  reused_from?: string;
  /** The releases that a rollback withdrew. */
  withdrawn?: string[];
  error?: Problem;
}

export interface RunReport {
  format_version: number;
  run_id: string;
  command: "run" | "publish" | "retry" | "rollback";
  tool_version: string;
  environment?: string;
  business_date: string;
  /** The project's variables, if it has any. */
  vars?: PlainVariables;
  started_at: string;
  finished_at: string | null;
  status: Exclude<ProductStatus, "skipped"> | "running";
  /** The products that it was asked for. */
  selected: string[];
  products: ProductReport[];
  /** What went wrong with the run as a whole. */
  error?: Problem;
  /** Warnings from catalogs and hooks. They never change the run's status. */
  warnings?: string[];
}
