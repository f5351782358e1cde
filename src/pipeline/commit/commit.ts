// Turns products' accepted rows into their next releases. The caller holds the products' locks.

import { mapAsync } from "../../base/async.js";
import { assertPresent } from "../../base/errors.js";
import { VERSION } from "../../base/version.js";
import type { AcceptedRows, Increment, ReleaseLayout, ReleaseTarget } from "../../engines/backend.js";
import { releaseColumns } from "../../engines/materialise.js";
import type { PolicyDecision } from "../../governance/policy.js";
import type { Graph, LeftOut } from "../../graph/graph.js";
import { recordedVariables } from "../../spec/variables.js";
import { commit, type Draft, type PreparedRelease } from "../../store/commit.js";
import { groupCommit } from "../../store/group-commits.js";
import { PortRecords } from "../../store/port-records.js";
import type { Manifest } from "../../store/records/manifest.js";
import type { Releases } from "../../store/releases.js";
import { writeLists } from "../../store/standing-deliveries.js";
import { isInFuture } from "../plan/future-release.js";
import type { RunContext } from "../shared/context.js";
import { definitionHash } from "../shared/definition-hash.js";
import { currentManifest, withFieldIds } from "../shared/next-release.js";
import type { BuildResult } from "../shared/results.js";

export interface ReleaseRequest {
  graph: Graph;
  releases: Releases;
  rows: AcceptedRows;
  /** The build results of this product and of the upstream products that were built for it. */
  builds: ReadonlyMap<string, BuildResult>;
  leftOut: LeftOut;
  policies: readonly PolicyDecision[];
  fingerprint: string;
  sourceHash?: string;
  checksum?: string;
}

/** The members that the new delivery lacks. An incremental product upstream records its own. */
function membersLeftOut({ graph, releases: { product }, builds, leftOut }: ReleaseRequest): string[] | undefined {
  const isInDelivery = (id: string): boolean => builds.has(id) && (id === product || !graph.product(id).strategy);
  const parts = [...graph.needed([product], (id) => !isInDelivery(id), leftOut)].filter(isInDelivery);
  const members = new Set(parts.flatMap((id) => leftOut.get(id) ?? []));
  return members.size ? [...members] : undefined;
}

async function layOutIncrement(
  { backend, businessDate: date }: RunContext,
  request: ReleaseRequest,
  target: ReleaseTarget,
  increment: Increment,
  base?: Manifest,
): Promise<ReleaseLayout> {
  const { releases, rows, fingerprint } = request;
  const left_out = membersLeftOut(request);
  const own = { date, release: releases.nextId(), fingerprint, rows: rows.flow.rows, left_out };
  const layout = await backend.layOutIncrement(target, { ...rows, increment }, own);
  // The earlier lists stay valid if they have the other dates, as those are stored.
  const earlier = increment.kept.length && !increment.converted ? (base?.incremental?.lists ?? []) : [];
  return {
    ...layout,
    async write(release) {
      const { deliveries, deleted, deliveriesTable, ...contents } = await layout.write(release);
      const isChanged = (other: string): unknown => other === date || increment.sharedIndex?.dates.has(other);
      const added = deliveries.filter((delivery) => !earlier.length || isChanged(delivery.date));
      const lists = await writeLists(releases, release, earlier, added);
      return { ...contents, incremental: { base: base?.release ?? null, lists, deleted, table: deliveriesTable } };
    },
  };
}

/** An incremental release becomes current. But one that starts afresh does not take over a mistaken date in the future. */
async function dateOfIncrement(
  { businessDate, settings }: RunContext,
  releases: Releases,
  { kept }: Increment,
): Promise<string> {
  const current = releases.current();
  if (!current || current.businessDate <= businessDate) return businessDate;
  const isMistake = !kept.length && (await isInFuture(releases, current, settings.timezone, new Date()));
  return isMistake ? businessDate : current.businessDate;
}

export async function prepareRelease(context: RunContext, request: ReleaseRequest): Promise<PreparedRelease> {
  const { backend, businessDate, runId, settings } = context;
  const { graph, releases, rows, builds, policies, fingerprint, sourceHash, checksum } = request;
  const { increment } = rows;
  const product = graph.product(releases.product);
  const { quarantined, inputs, checks, failing_rows, statistics, reused_from } = assertPresent(builds.get(product.id));
  const base = await currentManifest(releases);
  const numbered = withFieldIds(increment?.columns ?? (await releaseColumns(backend.engine, rows.flow)), base);
  const target = { product: product.id, columns: numbered.columns };
  const { write, ...shape } = await (increment
    ? layOutIncrement(context, request, target, increment, base)
    : backend.layOutRelease(target, rows, checksum));
  const needed = graph.needed([product.id], (id) => !builds.has(id), request.leftOut);
  const upstream = graph.ordered(needed).filter((id) => id !== product.id && builds.has(id));
  const draft: Draft = {
    business_date: increment ? await dateOfIncrement(context, releases, increment) : businessDate,
    delivered_date: businessDate,
    delivered_partitions: increment?.partitions,
    run_id: runId,
    tool_version: VERSION,
    timezone: settings.timezone,
    vars: recordedVariables(settings.variables),
    anomalies: settings.anomalies ?? "block",
    fingerprint,
    source_hash: sourceHash,
    definition: product.definition,
    definition_sha256: definitionHash(product),
    ...numbered,
    ...shape,
    key: increment?.key ?? product.contract.key,
    quarantined,
    inputs,
    upstream: upstream.map((id) => {
      const built = assertPresent(builds.get(id));
      const accepted = built.checks.filter((check) => check.accepted);
      return {
        id,
        definition: graph.product(id).definition,
        definition_sha256: definitionHash(graph.product(id)),
        inputs: built.inputs,
        statistics: built.statistics,
        accepted: accepted.length ? accepted : undefined,
        reused_from: built.reused_from,
      };
    }),
    checks,
    reused_from,
    statistics,
    policies: [...policies],
    failing_rows,
  };
  return { releases, draft, write };
}

/** Commits one product, or the members of a group together. A member that is not among them keeps its release. */
export async function commitReleases(
  { store, runId, signal }: RunContext,
  graph: Graph,
  prepared: readonly PreparedRelease[],
): Promise<Manifest[]> {
  const { id, group: name } = graph.product(assertPresent(prepared[0]).releases.product);
  const members = await mapAsync(name ? graph.members(id) : [], async (member) => {
    const next = prepared.find(({ releases }) => releases.product === member)?.releases.nextId();
    return [member, next ?? (await store.releases(member)).current()?.id];
  });
  const group = name ? groupCommit(name, runId, Object.fromEntries(members)) : undefined;
  for (const { releases } of prepared)
    if (graph.product(releases.product).ports.length)
      await new PortRecords(releases).markOutstanding(releases.nextId());
  return commit(
    prepared.map((release) => ({ ...release, draft: { ...release.draft, group } })),
    signal,
  );
}
