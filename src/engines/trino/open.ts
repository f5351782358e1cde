import { DataRaftError } from "../../base/errors.js";
import type { Settings } from "../../spec/project-settings.js";
import type { ClusterTables } from "../../store/tables.js";
import { TrinoEngine, type TrinoOptions } from "./engine.js";
import { checkTables } from "./increment-tables.js";
import { tableSql } from "./names.js";

export type ClusterSettings = Pick<Settings, "timezone"> & Partial<Pick<Settings, "root" | "engine">>;

/** Makes no request yet. */
export function openCluster(
  { engine, root = ".", timezone }: ClusterSettings,
  options: Omit<TrinoOptions, "root" | "timezone">,
): TrinoEngine {
  if (engine) return new TrinoEngine(engine, { ...options, root, timezone });
  throw new DataRaftError("unavailable", "These rows are in Trino, but dataraft.yaml has no engine.", "Add it again.");
}

export function clusterTables(settings: ClusterSettings): ClusterTables {
  return {
    check: (manifest, thorough, signal) => checkTables(openCluster(settings, { signal }), manifest, thorough),
    drop: async (table) => void (await openCluster(settings, {}).select(`drop table if exists ${tableSql(table)}`)),
  };
}
