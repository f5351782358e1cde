import { withEnvironment } from "../../base/environment.js";
import { sha256 } from "../../base/hash.js";
import { qualified } from "../../base/table-name.js";
import type { ClusterTable } from "../../store/records/evidence.js";

/** The suffix of every table that a run creates, so that no two runs or projects use the same name. */
export function tagOf(runId: string): string {
  return sha256(runId).slice(0, 12);
}

/** The name under which the cluster lists a run's queries. */
export function sourceOf(runId: string): string {
  return `dataraft-${runId}`;
}

export function tableParts({ catalog, schema, name }: ClusterTable): string[] {
  return [catalog, schema, name].map((part) => withEnvironment(part).toLowerCase());
}

export function tableSql(table: ClusterTable): string {
  return qualified(tableParts(table));
}
