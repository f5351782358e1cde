// Takes the selected products through the stages: plan, build, commit and deliver.
import { flatMapAsync } from "../base/async.js";
import { assertPresent, DataRaftError } from "../base/errors.js";
import type { PolicyDecision } from "../governance/policy.js";
import { select } from "../graph/selectors.js";
import { decidePolicies, type Project } from "../project/project.js";
import type { Product } from "../spec/definitions.js";
import type { RunReport } from "../store/records.js";
import type { Releases } from "../store/releases.js";
import type { Store } from "../store/store.js";
import type { Overrides } from "./build/context.js";
import { type Built, buildGraph } from "./build/graph-build.js";
import { commitRelease, prepareRelease } from "./commit/commit.js";
import { type DeliveryOptions, deliver } from "./deliver/deliver.js";
import type { Notifier } from "./notify/notification.js";
import type { Outcomes } from "./outcomes.js";
import { refuseFuture } from "./plan/business-date.js";
import { fingerprintOf } from "./plan/fingerprint.js";
import { lifecycleWarnings } from "./plan/lifecycle-warnings.js";
import { planProduct } from "./plan/plan-product.js";
import { type BuildOptions, planRun } from "./plan/plan-run.js";
import type { Sources } from "./plan/sources.js";
import { recordedRun } from "./recorded-run.js";
import { adapterContext, confine, type RunContext, type WriterOptions } from "./shared/context.js";
import { productReport } from "./shared/report.js";
import type { Commit, ProductPlan } from "./shared/results.js";

export interface PublishOptions extends BuildOptions, WriterOptions, Overrides, DeliveryOptions {
  allowFuture?: boolean;
}

function blocks(policies: readonly PolicyDecision[] = []): boolean {
  return policies.some(({ decision }) => decision === "block");
}

class Publication {
  /** Selected products that will not be released, each with the products that caused this. */
  readonly #refused = new Map<string, readonly string[]>();

  constructor(
    private readonly context: RunContext,
    private readonly outcomes: Outcomes,
    private readonly project: Project,
    private readonly sources: Sources,
    private readonly options: PublishOptions,
  ) {}

  async #plan(product: Product, releases: Releases, checksum?: string): Promise<ProductPlan> {
    const { project, sources, options } = this;
    const { policies, error, build } = this.outcomes.get(product.id);
    if (blocks(policies)) return { action: "refuse", warnings: [] };
    // The product timed out on its lock, or failed when it was built for an earlier product.
    if (error || build?.error || build?.status === "blocked") return { action: "build", warnings: [] };
    const force = Boolean(options.force || (options.afresh && product.partitionBy));
    return planProduct(this.context, {
      project,
      sources,
      product,
      releases,
      force,
      allowFuture: options.allowFuture,
      checksum,
    });
  }

  /** A cached release does not show whether something stops one of its upstream products today. */
  #isUpstreamClear(id: string): boolean {
    return [...this.project.graph.needed([id])].every(
      (other) => !this.#refused.has(other) && !blocks(decidePolicies(this.project, other, ["validate"])),
    );
  }

  /** Undefined if the product is refused now that its rows are known. */
  async #commit(product: Product, releases: Releases, built: Built): Promise<Commit | undefined> {
    const { context, outcomes, project, sources } = this;
    const { id } = product;
    const rows = built.accepted.get(id);
    const checksum = rows && (await context.backend.checksum(rows.flow));
    // Only now can a product whose inputs have no snapshots be compared with its earlier releases.
    if (checksum && !this.options.force && !(await fingerprintOf(context, project, sources, id)))
      outcomes.add(id, { plan: await this.#plan(product, releases, checksum) });
    const { plan, policies = [] } = outcomes.get(id);
    if (plan?.action === "refuse") return undefined;
    if (plan?.cached) {
      const needed = [...project.graph.needed([id])];
      outcomes.add(id, {
        warnings: await flatMapAsync(needed, (other) => lifecycleWarnings(context.store, project.graph, other)),
      });
      return { manifest: plan.cached, origin: "cached" };
    }
    context.onProgress?.({ type: "step", product: id, doing: "writing the release" });
    const fingerprint = assertPresent(await fingerprintOf(context, project, sources, id, checksum));
    const request = {
      graph: project.graph,
      releases,
      rows: assertPresent(rows),
      builds: built.results,
      policies,
      fingerprint,
      checksum,
    };
    return commitRelease(await prepareRelease(context, request), context.signal);
  }

  async #release(product: Product, releases: Releases, built: Built): Promise<void> {
    const { context, outcomes, options } = this;
    context.signal?.throwIfAborted();
    const commit = await this.#commit(product, releases, built);
    if (!commit) return;
    outcomes.add(product.id, { commit });
    const request = {
      releases,
      manifest: commit.manifest,
      ports: product.ports,
      restores: true,
      redeliver: options.redeliver,
    };
    outcomes.add(product.id, await deliver(context, request));
  }

  async #publishTogether(products: readonly Product[]): Promise<void> {
    const { context, outcomes, project, sources, options } = this;
    const admitted = new Map<Product, Releases>();
    for (const product of products) {
      const releases = await context.store.releases(product.id);
      outcomes.add(product.id, { plan: await this.#plan(product, releases) });
      const { status, error } = productReport(outcomes.get(product.id));
      if (status === "blocked" || error) this.#refused.set(product.id, [product.id]);
      else admitted.set(product, releases);
    }
    const toBuild: string[] = [];
    for (const { id } of admitted.keys()) {
      const { cached, warnings } = assertPresent(outcomes.get(id).plan);
      if (cached && this.#isUpstreamClear(id)) continue;
      outcomes.add(id, { plan: { action: "build", warnings } });
      toBuild.push(id);
    }
    const built = await buildGraph(context, {
      project,
      sources,
      targets: toBuild,
      wanted: toBuild,
      refused: this.#refused,
      statistics: "keep",
      force: options.force,
      afresh: options.afresh,
      onResult: (id, result) => outcomes.addBuild(project, id, result),
    });
    for (const [product, releases] of admitted) {
      const { id } = product;
      if (!toBuild.includes(id) || built.accepted.has(id))
        await outcomes.attempt(id, () => this.#release(product, releases, built));
      const report = productReport(outcomes.get(id));
      if (!report.release) this.#refused.set(id, report.status === "skipped" ? report.blocked_by : [id]);
      context.onProgress?.({ type: "done", report });
    }
  }

  /** `products` are in build order. A product that reads another's latest release waits until that is published. */
  async publish(products: readonly Product[]): Promise<void> {
    const { graph } = this.project;
    let together: Product[] = [];
    for (const product of products) {
      const pinned = new Set([...graph.needed([product.id])].flatMap((id) => graph.pinned(id)));
      if (together.some(({ id }) => pinned.has(id))) {
        await this.#publishTogether(together);
        together = [];
      }
      together.push(product);
    }
    await this.#publishTogether(together);
  }
}

function selectedProducts({ graph }: Project, selectors: readonly string[] = []): Product[] {
  const products = select(graph, selectors).map((id) => graph.product(id));
  const chosen = selectors.length ? products : products.filter(({ ports }) => ports.length);
  if (chosen.length) return chosen;
  throw new DataRaftError(
    "usage",
    "No product has outputs, so there is nothing to publish.",
    "Name a product, as in `dataraft publish ID`, or give one outputs.",
  );
}

/** One run of `publish`. Pinned inputs read `pinStore`, if it is not `store`. */
export async function runPublication(
  project: Project,
  options: PublishOptions,
  { store, pinStore, notifier }: { store: Store; pinStore?: Store; notifier?: Notifier },
): Promise<RunReport> {
  const { graph, settings } = project;
  const products = selectedProducts(project, options.select);
  const { sources, businessDate, selected } = planRun(project, products, options, { pinStore, delivers: true });
  if (!options.allowFuture) refuseFuture(businessDate, settings.timezone, new Date());
  const details = { graph, swaps: sources.swaps };
  const request = { command: "publish", businessDate, selected, store, notifier, details } as const;
  return recordedRun(settings, request, options, async (context, outcomes) => {
    await confine(context, await sources.locate(adapterContext(context), context.onProgress));
    await new Publication(context, outcomes, project, sources, options).publish(products);
  });
}
