// Turns a product's accepted rows into its next release. The caller holds the product's lock.
import { assertPresent } from "../../base/errors.js";
import { VERSION } from "../../base/version.js";
import type { AcceptedRows } from "../../engines/backend.js";
import type { PolicyDecision } from "../../governance/policy.js";
import type { Graph } from "../../graph/graph.js";
import { type Contents, commit, type Draft } from "../../store/commit.js";
import { Deliveries } from "../../store/deliveries.js";
import type { Releases } from "../../store/releases.js";
import type { RunContext } from "../shared/context.js";
import { definitionHash } from "../shared/report.js";
import type { BuildResult, Commit } from "../shared/results.js";

export interface ReleaseRequest {
  graph: Graph;
  releases: Releases;
  rows: AcceptedRows;
  /** The build results of this product and of its upstream products. */
  builds: ReadonlyMap<string, BuildResult>;
  policies: readonly PolicyDecision[];
  fingerprint: string;
  checksum?: string;
}

/** All that is known of a release before any of it is written. */
export interface PreparedRelease {
  readonly releases: Releases;
  readonly draft: Draft;
  readonly contents: Contents;
  readonly hasPorts: boolean;
}

export async function prepareRelease(
  { backend, businessDate, runId, settings }: RunContext,
  { graph, releases, rows, builds, policies, fingerprint, checksum }: ReleaseRequest,
): Promise<PreparedRelease> {
  const product = graph.product(releases.product);
  const { quarantined, inputs, checks, failing_rows, statistics } = assertPresent(builds.get(product.id));
  const { files, kept, table, ...shape } = await backend.layOutRelease(product, rows, checksum);
  // A partitioned release always becomes current.
  const current = rows.partitions && releases.current();
  const upstream = graph.ordered(graph.needed([product.id])).filter((id) => id !== product.id);
  const draft: Draft = {
    business_date: current && current.businessDate > businessDate ? current.businessDate : businessDate,
    delivered_date: businessDate,
    delivered_partitions: rows.partitions?.delivered,
    run_id: runId,
    tool_version: VERSION,
    timezone: settings.timezone,
    fingerprint,
    definition: product.definition,
    definition_sha256: definitionHash(product),
    ...shape,
    key: product.contract.key,
    quarantined,
    inputs,
    upstream: upstream.map((id) => ({
      id,
      definition: graph.product(id).definition,
      definition_sha256: definitionHash(graph.product(id)),
      inputs: assertPresent(builds.get(id)).inputs,
      statistics: builds.get(id)?.statistics,
    })),
    checks,
    statistics,
    policies: [...policies],
    failing_rows,
  };
  return { releases, draft, contents: { files, kept, table }, hasPorts: product.ports.length > 0 };
}

export async function commitRelease(
  { releases, draft, contents, hasPorts }: PreparedRelease,
  signal?: AbortSignal,
): Promise<Commit> {
  if (hasPorts) await new Deliveries(releases).markOutstanding(releases.nextId());
  return { manifest: await commit(releases, draft, contents, signal), origin: "new" };
}
