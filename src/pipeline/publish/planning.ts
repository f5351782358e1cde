// Decides which of the selected products are built.
import { assertPresent } from "../../base/errors.js";
import type { PolicyDecision } from "../../governance/policy.js";
import { decidePolicies } from "../../project/project.js";
import type { Releases } from "../../store/releases.js";
import type { Built } from "../build/graph-build.js";
import type { Outcomes } from "../outcomes.js";
import { planProduct } from "../plan/plan-product.js";
import { type RunContext, releasesToWrite } from "../shared/context.js";
import type { ProductPlan } from "../shared/results.js";
import type { Refusals } from "./refusals.js";
import type { PublishRequest } from "./request.js";

function blocks(policies: readonly PolicyDecision[] = []): boolean {
  return policies.some(({ decision }) => decision === "block");
}

export class Planning {
  readonly #releases = new Map<string, Releases>();

  constructor(
    private readonly context: RunContext,
    private readonly outcomes: Outcomes,
    private readonly request: PublishRequest,
    private readonly refusals: Refusals,
  ) {}

  /** The snapshot on which the product was planned. */
  releasesOf(id: string): Releases {
    return assertPresent(this.#releases.get(id));
  }

  #isForced(id: string): boolean {
    const { options, requested, project } = this.request;
    return requested.includes(id) && Boolean(options.force || (options.afresh && project.graph.product(id).strategy));
  }

  async #plan(id: string): Promise<ProductPlan> {
    const { project, sources, fingerprints, options, isRefresh } = this.request;
    const { policies, error, build } = this.outcomes.get(id);
    const releases = this.releasesOf(id);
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
      (other) => !this.refusals.has(other) && !blocks(decidePolicies(project, other, ["validate"])),
    );
  }

  /** With inputs that have no snapshots, or members left out, a product can be compared with its releases only now. */
  async planAgain(id: string, built: Built): Promise<string | undefined> {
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

  /** Plans a batch, and returns the products to build. A group is built whole, or not at all. */
  async planBatch(ids: readonly string[]): Promise<string[]> {
    const { context, outcomes, refusals } = this;
    const { project, sources } = this.request;
    const { graph } = project;
    for (const id of ids) {
      this.#releases.set(id, await releasesToWrite(context, id));
      outcomes.add(id, { plan: await this.#plan(id) });
    }
    refusals.addIf(ids, ({ status, error }) => status === "blocked" || error);
    for (const id of ids) refusals.skipWithout([id], graph.members(id));
    const isCached = (id: string): boolean =>
      !ids.includes(id) ||
      sources.stored.isUnbuilt(id) ||
      Boolean(outcomes.get(id).plan?.cached && this.#isUpstreamClear(id));
    const toBuild = ids.filter(
      (id) => !refusals.has(id) && !sources.stored.isUnbuilt(id) && !graph.members(id).every(isCached),
    );
    for (const id of toBuild)
      outcomes.add(id, { plan: { action: "build", warnings: outcomes.get(id).plan?.warnings ?? [] } });
    // The store has these deliveries already, so consumers read them there.
    for (const id of ids)
      if (graph.product(id).strategy && outcomes.get(id).plan?.cached) sources.stored.leaveUnbuilt(id);
    return toBuild;
  }
}
