// The stored record of a release. docs/reference/storage.md describes it.
import type { PolicyDecision } from "../../governance/policy.js";
import type { Statistics } from "../../governance/statistics.js";
import type { AnomalyMode, Definition } from "../../spec/definitions.js";
import type { PlainVariables } from "../../spec/variables.js";
import type { CheckResult, ClusterTable, InputEvidence, RowFile } from "./evidence.js";

export interface ReleaseColumn {
  name: string;
  type: string;
  masked: boolean;
  /** The Parquet field id. A column keeps it from release to release. Absent in format 1. */
  id?: number;
}

export interface DataFile {
  /** From the release's folder. A file that an earlier release wrote is `../v000001/part-0.parquet`. */
  path: string;
  sha256: string;
  bytes: number;
  rows: number;
  /** The date that all its rows have, in a partitioned product. */
  partition?: string;
}

export interface ReleaseTable extends ClusterTable {
  rows: number;
  snapshot: string;
  /** A checksum of the rows that does not depend on their order. */
  checksum: string;
}

/** An incremental product's accepted rows for one business date. */
export interface StoredDelivery {
  date: string;
  /** The release that brought it, and that release's fingerprint. */
  release: string;
  fingerprint: string;
  rows: number;
  /** The members without which it was published. */
  left_out?: string[];
  /** The column by which its files are split. */
  partition_by?: string;
  /** Empty if it has no rows, and on Trino. */
  files: DataFile[];
  /** A hash of each row's values in each unique set of columns. */
  key_index?: DataFile & { columns: string[][] };
}

/** A file that lists deliveries. */
export interface DeliveryList {
  path: string;
  sha256: string;
  count: number;
}

export interface Incremental {
  /** The release that was current when this one was built. */
  base: string | null;
  /** Oldest first. For each date, the last entry is the standing delivery. */
  lists: DeliveryList[];
  /** For `merge`: the key and order of each delete that has won. */
  deleted?: DataFile;
  /** On Trino: the rows of all standing deliveries, each with its date. */
  table?: ReleaseTable;
}

export interface GroupCommit {
  /** The group. */
  id: string;
  /** The name of the record in `_commits/`. Without that record, the change did not happen. */
  commit: string;
  /** The release of each member. */
  releases: Record<string, string>;
}

export interface Manifest {
  format_version: number;
  product: string;
  release: string;
  business_date: string;
  /** The date that was published. It is earlier than `business_date` where an earlier date was delivered or corrected. */
  delivered_date: string;
  /** For a partitioned product: the partitions in this delivery. */
  delivered_partitions?: string[];
  created_at: string;
  run_id: string;
  tool_version: string;
  timezone: string;
  /** The project's variables. The definitions have the values that they use filled in. */
  vars?: PlainVariables;
  /** The project's setting. Absent in older releases. */
  anomalies?: AnomalyMode;
  /** A hash of everything that decides the result. */
  fingerprint: string;
  /** A short hash of the bytes of its dated source, by which a repeated delivery is recognised. */
  source_hash?: string;
  definition: Definition;
  definition_sha256: string;
  columns: ReleaseColumn[];
  /** The highest field id that the product has used. Absent in format 1. */
  last_column_id?: number;
  key: string[];
  /** Whether the files hold the rows in their final order. Otherwise readers sort them by the key. */
  sorted: boolean;
  rows: number;
  quarantined: number;
  inputs: InputEvidence[];
  /** Every other product that was built to make it, with the inputs of each. */
  upstream: {
    id: string;
    definition: Definition;
    definition_sha256: string;
    inputs: InputEvidence[];
    accepted?: CheckResult[];
    statistics?: Statistics;
    reused_from?: string;
  }[];
  checks: CheckResult[];
  /** As in the run report. */
  reused_from?: string;
  /** Of the delivered date's rows. Absent in older releases, and where anomaly checks are off. */
  statistics?: Statistics;
  policies: PolicyDecision[];
  failing_rows: RowFile[];
  files: DataFile[];
  /** On Trino, in place of files. */
  table?: ReleaseTable;
  incremental?: Incremental;
  group?: GroupCommit;
  previous: { release: string; manifest_sha256: string } | null;
}
