// What both run reports and manifests store about checks, inputs and failing rows.
import type { Action } from "../../spec/definitions.js";

export type CheckStatus = "passed" | "warning" | "failed" | "error";

/** Who let a failed check through with `--accept`, and why. */
export interface Acceptance {
  by: string;
  reason: string;
  at: string;
}

export interface CheckResult {
  name: string;
  status: CheckStatus;
  failed: number;
  total: number;
  message: string;
  remedy?: string;
  /** Absent if the action is `block`. */
  action?: Action;
  /** The columns that were checked. Set only if rows failed. */
  columns?: string[];
  /** The check failed, and is a warning only because of this. */
  accepted?: Acceptance;
}

export interface FileEvidence {
  path: string;
  sha256: string;
  bytes: number;
  /** The number of data rows. Like `left_out`, it is absent if the input could not be read, and in older records. */
  rows?: number;
  left_out?: { titles: number; blank: number; footer: number };
  /** Whether its text ends with a line end. Absent for a format that is not made of lines. */
  line_end?: boolean;
  /** For a zip archive, the members that were read. */
  members?: string[];
}

/** The files that `pick` passed over. `paths` has the last 100 of them. */
export interface NotPicked {
  count: number;
  paths: string[];
}

export type InputEvidence = { name: string } & (
  | {
      product: string;
      release?: string;
      manifest_sha256?: string;
      /** Set if the release is another environment's. */
      environment?: string;
      /** For an incremental product: a hash of the deliveries that were read. It changes with a correction. */
      deliveries_sha256?: string;
      /** Only one date's delivery was read. */
      rows?: "delivery";
    }
  | { files: FileEvidence[]; swapped?: true; not_picked?: NotPicked }
  | { table: string; snapshot: string | null }
);

/** A table in the project's Trino. The catalog and the schema are as written in dataraft.yaml. */
export interface ClusterTable {
  catalog: string;
  schema: string;
  name: string;
}

/** A Parquet file of failing rows. Its columns are named in failing-rows.ts. */
export interface RowFile {
  /** Relative to the releases folder. */
  path: string;
  /** Set if the rows are in the cluster. The file then holds only the name of this table. */
  table?: ClusterTable;
  rows: number;
  checks: string[];
  columns: { name: string; masked: boolean }[];
}
