// Takes the selected products through the stages: plan, build, commit and deliver.
import { flatMapAsync, mapAsync } from "../base/async.js";
import { assertPresent } from "../base/errors.js";
import type { PolicyDecision } from "../governance/policy.js";
import { decidePolicies, type Project } from "../project/project.js";
import { saveAcceptances } from "../store/acceptances.js";
import type { PreparedRelease } from "../store/commit.js";
import type { Manifest, RunReport } from "../store/records.js";
import type { Releases } from "../store/releases.js";
import type { Store } from "../store/store.js";
import { type Built, buildGraph } from "./build/graph-build.js";
import { commitReleases, prepareRelease } from "./commit/commit.js";
import type { DeliveryOptions } from "./deliver/deliver.js";
import { deliverTogether } from "./deliver/together.js";
import { type Actor, actorOf } from "./exclusive.js";
import type { Notifier } from "./notify/notification.js";
import type { Outcomes } from "./outcomes.js";
import { type AcceptOptions, type AcceptRequest, acceptRequest } from "./plan/accept.js";
import { refuseFuture } from "./plan/business-date.js";
import { deferralOf } from "./plan/deferral.js";
import { lifecycleWarnings } from "./plan/lifecycle-warnings.js";
import { mainSourceOf } from "./plan/main-source.js";
import { planProduct } from "./plan/plan-product.js";
import { type BuildOptions, planRun, type RunPlan } from "./plan/plan-run.js";
import { inBatches, requestedProducts, withCompanions } from "./plan/selection.js";
import { leaveStoredUnbuilt } from "./plan/unbuilt.js";
import { recordedRun } from "./recorded-run.js";
import { adapterContext, confine, type RunContext, type WriterOptions } from "./shared/context.js";
import { notBuilt, productReport } from "./shared/report.js";
import type { ProductPlan } from "./shared/results.js";

export interface PublishOptions extends BuildOptions, WriterOptions, DeliveryOptions, AcceptOptions, Actor {
  /** Makes a release even if nothing has changed, or if a rollback withdrew the same content. */
  force?: boolean;
  /** An incremental product keeps none of its earlier deliveries. */
  afresh?: boolean;
  allowFuture?: boolean;
}

interface Request extends RunPlan {
  project: Project;
  options: PublishOptions;
  /** The products that the user asked for. `force` and `afresh` apply to no others. */
  requested: readonly string[];
  accept?: AcceptRequest;
  isRefresh?: boolean;
}

function blocks(policies: readonly PolicyDecision[] = []): boolean {
  return policies.some(({ decision }) => decision === "block");
}

class Publication {
  /** Selected products that will not be released, each with the products that caused this. */
  readonly #refused = new Map<string, readonly string[]>();
  readonly #releases = new Map<string, Releases>();
  /** The products whose release has been started, or is not going to be. */
  readonly #started = new Set<string>();

  constructor(
    private readonly context: RunContext,
    private readonly outcomes: Outcomes,
    private readonly request: Request,
  ) {}

  #isForced(id: string): boolean {
    const { options, requested, project } = this.request;
    return requested.includes(id) && Boolean(options.force || (options.afresh && project.graph.product(id).strategy));
  }

  async #plan(id: string): Promise<ProductPlan> {
    const { project, sources, fingerprints, options, isRefresh } = this.request;
    const { policies, error, build } = this.outcomes.get(id);
    const releases = assertPresent(this.#releases.get(id));
    if (sources.stored.isUnbuilt(id) && !error) {
      const { sets } = await sources.stored.standing(this.context, id);
      return { action: "reuse", cached: sets.at(-1)?.manifest, warnings: [] };
    }
    if (blocks(policies)) return { action: "refuse", warnings: [] };
    // The product timed out on its lock, or failed when it was built for an earlier product.
    if (error || build?.error || build?.status === "blocked") return { action: "build", warnings: [] };
    const [product, force, { allowFuture }] = [project.graph.product(id), this.#isForced(id), options];
    return planProduct(this.context, {
      project,
      sources,
      fingerprints,
      product,
      releases,
      force,
      allowFuture,
      isRefresh,
    });
  }

  /** A cached release does not show whether something stops one of its upstream products today. */
  #isUpstreamClear(id: string): boolean {
    const { project, sources } = this.request;
    return [...project.graph.needed([id], sources.stored.isUnbuilt)].every(
      (other) => !this.#refused.has(other) && !blocks(decidePolicies(project, other, ["validate"])),
    );
  }

  /** Notes that the product is not released, if it has failed. Returns whether it has. */
  #noteFailure(id: string, hasFailed: (report: ReturnType<typeof productReport>) => unknown): boolean {
    const report = productReport(this.outcomes.get(id));
    if (hasFailed(report)) this.#refused.set(id, report.status === "skipped" ? report.blocked_by : [id]);
    return this.#refused.has(id);
  }

  /** If one of the `causes` is not released, neither are these products. Returns whether that is so. */
  #skipIfRefused(ids: readonly string[], causes: readonly string[]): boolean {
    const blocked_by = [...new Set(causes.flatMap((id) => this.#refused.get(id) ?? []))].sort();
    for (const id of blocked_by.length ? ids.filter((other) => !this.#refused.has(other)) : []) {
      const { build = notBuilt("skipped"), plan } = this.outcomes.get(id);
      this.outcomes.add(id, {
        build: { ...build, status: "skipped", blocked_by },
        plan: plan && { ...plan, cached: undefined },
      });
      this.#refused.set(id, blocked_by);
    }
    return blocked_by.length > 0;
  }

  /** With inputs that have no snapshots, or members left out, a product can be compared with its releases only now. */
  async #planAgain(id: string, built: Built): Promise<string | undefined> {
    const { context, outcomes } = this;
    const { project, sources, fingerprints } = this.request;
    const rows = built.accepted.get(id);
    const checksum = rows && (built.checksums.get(id) ?? (await context.backend.checksum(rows.flow)));
    fingerprints.recordChecksum(id, checksum);
    const isIncomplete = rows && [...project.graph.needed([id])].some((other) => sources.leftOut.has(other));
    if ((isIncomplete || (checksum && fingerprints.neededChecksum(id))) && !this.#isForced(id))
      outcomes.add(id, { plan: await this.#plan(id) });
    return checksum;
  }

  async #prepare(id: string, built: Built, checksum?: string): Promise<PreparedRelease> {
    const { context } = this;
    const { project, sources, fingerprints } = this.request;
    context.onProgress?.({ type: "step", product: id, doing: "writing the release" });
    return prepareRelease(context, {
      graph: project.graph,
      releases: assertPresent(this.#releases.get(id)),
      rows: assertPresent(built.accepted.get(id)),
      builds: built.results,
      leftOut: sources.leftOut,
      policies: this.outcomes.get(id).policies ?? [],
      fingerprint: assertPresent(await fingerprints.of(context, id)),
      sourceHash: (await mainSourceOf(context, project.graph, sources, id))?.hash,
      checksum,
    });
  }

  /** Commits one product or one group. Returns false if it is refused now that its rows are known. */
  async #commit(ids: readonly string[], built: Built): Promise<boolean> {
    const { context, outcomes } = this;
    const { graph } = this.request.project;
    const checksums = await mapAsync(ids, (id) => this.#planAgain(id, built));
    for (const id of ids) this.#noteFailure(id, () => outcomes.get(id).plan?.action === "refuse");
    if (this.#skipIfRefused(ids, ids)) return false;
    const cachedOf = (id: string): Manifest | undefined => outcomes.get(id).plan?.cached;
    const changed = ids.every(cachedOf) ? [] : ids.filter((id) => built.accepted.has(id));
    const prepared = await mapAsync(changed, (id) => this.#prepare(id, built, checksums[ids.indexOf(id)]));
    for (const manifest of prepared.length ? await commitReleases(context, graph, prepared) : [])
      outcomes.add(manifest.product, { commit: { manifest, origin: "new" } });
    for (const id of ids.filter((other) => !changed.includes(other))) {
      const warnings = await flatMapAsync(graph.needed([id]), (other) =>
        lifecycleWarnings(context.store, graph, other),
      );
      outcomes.add(id, { warnings, commit: { manifest: assertPresent(cachedOf(id)), origin: "cached" } });
    }
    return true;
  }

  async #commitAndDeliver(ids: readonly string[], built: Built): Promise<void> {
    const { context, outcomes } = this;
    const { project, options } = this.request;
    context.signal?.throwIfAborted();
    if (!(await this.#commit(ids, built))) return;
    const requests = ids.map((id) => ({
      releases: assertPresent(this.#releases.get(id)),
      manifest: assertPresent(outcomes.get(id).commit).manifest,
      ports: project.graph.product(id).ports,
      restores: true,
      redeliver: options.redeliver,
    }));
    await deliverTogether(context, requests, (id, result) => outcomes.add(id, result));
  }

  /** Releases the product with its group, after the incremental products whose new deliveries it has read. */
  async #release(id: string, batch: readonly string[], built: Built): Promise<void> {
    const { context, outcomes } = this;
    const { project, sources } = this.request;
    const { graph } = project;
    if (this.#started.has(id)) return;
    const ids = graph.members(id).filter((member) => batch.includes(member));
    for (const member of ids) this.#started.add(member);
    const read = [...graph.needed(ids, sources.stored.isUnbuilt, sources.leftOut)].filter(
      (other) => graph.product(other).strategy,
    );
    for (const other of read) if (batch.includes(other)) await this.#release(other, batch, built);
    for (const member of ids)
      this.#noteFailure(member, () => !built.accepted.has(member) && !outcomes.get(member).plan?.cached);
    if (!this.#skipIfRefused(ids, [...ids, ...read]))
      await outcomes.attempt(ids, () => this.#commitAndDeliver(ids, built));
    for (const member of ids) {
      this.#noteFailure(member, ({ release }) => !release);
      context.onProgress?.({ type: "done", report: productReport(outcomes.get(member)) });
    }
  }

  /** Later runs on the same inputs need no `--accept`, even if this one stops before the release. */
  async #saveAcceptances({ results }: Built): Promise<void> {
    const { context } = this;
    for (const [id, { status, checks }] of this.request.accept ? results : []) {
      const accepted = checks.flatMap(({ name, accepted }) => (accepted ? [[name, accepted] as const] : []));
      const fingerprint =
        status === "completed" && accepted.length && (await this.request.fingerprints.of(context, id));
      if (fingerprint)
        await saveAcceptances(
          context.store.product(id),
          context.businessDate,
          fingerprint,
          Object.fromEntries(accepted),
        );
    }
  }

  async #publishBatch(ids: readonly string[]): Promise<void> {
    const { context, outcomes } = this;
    const { project, sources, fingerprints, options, accept } = this.request;
    const { graph } = project;
    for (const id of ids) {
      this.#releases.set(id, await context.store.releases(id));
      outcomes.add(id, { plan: await this.#plan(id) });
      this.#noteFailure(id, ({ status, error }) => status === "blocked" || error);
    }
    for (const id of ids) this.#skipIfRefused([id], graph.members(id));
    const isCached = (id: string): boolean =>
      !ids.includes(id) ||
      sources.stored.isUnbuilt(id) ||
      Boolean(outcomes.get(id).plan?.cached && this.#isUpstreamClear(id));
    const toBuild = ids.filter(
      (id) => !this.#refused.has(id) && !sources.stored.isUnbuilt(id) && !graph.members(id).every(isCached),
    );
    for (const id of toBuild)
      outcomes.add(id, { plan: { action: "build", warnings: outcomes.get(id).plan?.warnings ?? [] } });
    // The store has these deliveries already, so consumers read them there.
    for (const id of ids)
      if (graph.product(id).strategy && outcomes.get(id).plan?.cached) sources.stored.leaveUnbuilt(id);
    const built = await buildGraph(context, {
      project,
      sources,
      fingerprints,
      targets: toBuild,
      wanted: toBuild,
      refused: this.#refused,
      statistics: "keep",
      force: options.force,
      accept,
      onResult: (id, result) => outcomes.addBuild(project, id, result),
    });
    await this.#saveAcceptances(built);
    for (const id of ids) await this.#release(id, ids, built);
  }

  async publish(ids: readonly string[]): Promise<void> {
    const { project, sources, requested } = this.request;
    await leaveStoredUnbuilt(this.context, project.graph, sources, requested, ids);
    for (const batch of inBatches(project.graph, ids)) await this.#publishBatch(batch);
  }
}

export interface PublicationSetting {
  store: Store;
  /** Pinned inputs read this store, if it is not `store`. */
  pinStore?: Store;
  notifier?: Notifier;
  /** The date is published again after a correction, so incremental products that are not selected stay as they are. */
  isRefresh?: boolean;
  /** The products that the command selected in an earlier run. They are never read from another environment. */
  selectedBefore?: readonly string[];
}

/** One run of `publish`. */
export async function runPublication(
  project: Project,
  options: PublishOptions,
  { store, pinStore, notifier, isRefresh, selectedBefore = [] }: PublicationSetting,
): Promise<RunReport> {
  const { graph, settings } = project;
  const requested = requestedProducts(graph, options.select);
  const unbuilt = isRefresh ? graph.ids().filter((id) => graph.product(id).strategy && !requested.includes(id)) : [];
  const deferral = await deferralOf(project, [...requested, ...selectedBefore], options);
  const ids = withCompanions(graph, requested, (id) => unbuilt.includes(id) || Boolean(deferral?.ids.includes(id)));
  const products = ids.map((id) => graph.product(id));
  const afresh = options.afresh ? requested : [];
  const plan = planRun(project, products, options, { pinStore, afresh, unbuilt, deferral, delivers: true });
  const { sources, businessDate, selected } = plan;
  const built = [...graph.needed(ids)].map((id) => graph.product(id));
  const accept = acceptRequest(built, options, actorOf(options));
  if (!options.allowFuture) refuseFuture(businessDate, settings.timezone, new Date());
  const details = { graph, swaps: sources.swaps };
  const request = { command: "publish", businessDate, selected, store, notifier, details } as const;
  return recordedRun(settings, request, options, async (context, outcomes) => {
    await confine(context, await sources.locate(adapterContext(context), context.onProgress));
    await new Publication(context, outcomes, { ...plan, project, options, requested, accept, isRefresh }).publish(ids);
  });
}
