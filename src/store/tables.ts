import type { ClusterTable } from "./records/evidence.js";
import type { Manifest } from "./records/manifest.js";

export interface Integrity {
  status: "verified" | "pruned" | "modified" | "missing" | "unreadable";
  /** What is wrong with the release. */
  message: string;
}

/** How the store checks and drops the tables that it keeps in a cluster. */
export interface ClusterTables {
  check(manifest: Manifest, thorough: boolean, signal?: AbortSignal): Promise<Integrity>;
  drop(table: ClusterTable): Promise<void>;
}
