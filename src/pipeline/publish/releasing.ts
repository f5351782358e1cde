// Commits and delivers the products of a batch that has been built.
import { flatMapAsync, mapAsync } from "../../base/async.js";
import { assertPresent } from "../../base/errors.js";
import type { PreparedRelease } from "../../store/commit.js";
import type { Manifest } from "../../store/records/manifest.js";
import type { Built } from "../build/graph-build.js";
import { commitReleases, prepareRelease } from "../commit/commit.js";
import { deliverTogether } from "../deliver/together.js";
import type { Outcomes } from "../outcomes.js";
import { lifecycleWarnings } from "../plan/lifecycle-warnings.js";
import { mainSourceOf } from "../plan/main-source.js";
import type { RunContext } from "../shared/context.js";
import { productReport } from "../shared/report.js";
import type { Planning } from "./planning.js";
import type { Refusals } from "./refusals.js";
import type { PublishRequest } from "./request.js";

export class Releasing {
  /** The products whose release has been started, or is not going to be. */
  readonly #started = new Set<string>();

  constructor(
    private readonly context: RunContext,
    private readonly outcomes: Outcomes,
    private readonly request: PublishRequest,
    private readonly refusals: Refusals,
    private readonly planning: Planning,
    private readonly batch: readonly string[],
    private readonly built: Built,
  ) {}

  async #prepare(id: string, checksum?: string): Promise<PreparedRelease> {
    const { context, built } = this;
    const { project, sources, fingerprints } = this.request;
    context.onProgress?.({ type: "step", product: id, doing: "writing the release" });
    return prepareRelease(context, {
      graph: project.graph,
      releases: this.planning.releasesOf(id),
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
  async #commit(ids: readonly string[]): Promise<boolean> {
    const { context, outcomes, built } = this;
    const { graph } = this.request.project;
    const checksums = await mapAsync(ids, (id) => this.planning.planAgain(id, built));
    this.refusals.addIf(ids, ({ id }) => outcomes.get(id).plan?.action === "refuse");
    if (this.refusals.skipWithout(ids, ids)) return false;
    const cachedOf = (id: string): Manifest | undefined => outcomes.get(id).plan?.cached;
    const changed = ids.every(cachedOf) ? [] : ids.filter((id) => built.accepted.has(id));
    const prepared = await mapAsync(changed, (id) => this.#prepare(id, checksums[ids.indexOf(id)]));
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

  async #commitAndDeliver(ids: readonly string[]): Promise<void> {
    const { context, outcomes } = this;
    const { project, options } = this.request;
    context.signal?.throwIfAborted();
    if (!(await this.#commit(ids))) return;
    const requests = ids.map((id) => ({
      releases: this.planning.releasesOf(id),
      manifest: assertPresent(outcomes.get(id).commit).manifest,
      ports: project.graph.product(id).ports,
      restores: true,
      redeliver: options.redeliver,
    }));
    await deliverTogether(context, requests, (id, result) => outcomes.add(id, result));
  }

  /** Releases the product with its group, after the incremental products whose new deliveries it has read. */
  async release(id: string): Promise<void> {
    const { context, outcomes, built, batch } = this;
    const { project, sources } = this.request;
    const { graph } = project;
    if (this.#started.has(id)) return;
    const ids = graph.members(id).filter((member) => batch.includes(member));
    for (const member of ids) this.#started.add(member);
    const read = [...graph.needed(ids, sources.stored.isUnbuilt, sources.leftOut)].filter(
      (other) => graph.product(other).strategy,
    );
    for (const other of read) if (batch.includes(other)) await this.release(other);
    this.refusals.addIf(ids, ({ id: member }) => !built.accepted.has(member) && !outcomes.get(member).plan?.cached);
    if (!this.refusals.skipWithout(ids, [...ids, ...read]))
      await outcomes.attempt(ids, () => this.#commitAndDeliver(ids));
    this.refusals.addIf(ids, ({ release }) => !release);
    for (const member of ids) context.onProgress?.({ type: "done", report: productReport(outcomes.get(member)) });
  }
}
