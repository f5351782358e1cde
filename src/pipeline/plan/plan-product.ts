// Decides, before a selected product is built, whether it may be released and whether a new release is needed.
import { findAsync } from "../../base/async.js";
import { assertPresent, DataRaftError, errorCode } from "../../base/errors.js";
import { list } from "../../base/words.js";
import { contractChanges, majorOf } from "../../governance/contract-changes.js";
import type { Project } from "../../project/project.js";
import type { Product } from "../../spec/definitions.js";
import { isComputed } from "../../spec/strategy.js";
import { checkFiles, checkIntegrity, type Integrity } from "../../store/integrity.js";
import { lifecycleState } from "../../store/lifecycle.js";
import { compareRank } from "../../store/rank.js";
import { tryRead } from "../../store/record-file.js";
import type { Manifest } from "../../store/records/manifest.js";
import type { Releases } from "../../store/releases.js";
import { problemOrInterruption, type RunContext } from "../shared/context.js";
import { hasSameLogic } from "../shared/definition-hash.js";
import type { ProductPlan } from "../shared/results.js";
import type { Fingerprints } from "./fingerprint.js";
import { isInFuture, refuseFutureRelease } from "./future-release.js";
import { refuseLostMembers } from "./left-out.js";
import { mainSourceOf } from "./main-source.js";
import { isDated } from "./released-specs.js";
import type { Sources } from "./sources.js";

export interface PlanRequest {
  project: Project;
  sources: Sources;
  fingerprints: Fingerprints;
  product: Product;
  releases: Releases;
  force?: boolean;
  allowFuture?: boolean;
  /** The date is published again only because something that it read has been corrected. */
  isRefresh?: boolean;
}

class Planner {
  readonly warnings: string[] = [];

  constructor(
    private readonly context: RunContext,
    private readonly request: PlanRequest,
  ) {}

  /** Undefined if an input is missing or changing. The build then reports that. */
  #fingerprint(): Promise<string | undefined> {
    const { fingerprints, product } = this.request;
    return fingerprints.of(this.context, product.id).catch((error: unknown) => {
      if (error instanceof DataRaftError || errorCode(error)) return undefined;
      throw error;
    });
  }

  /** A manifest that exists but cannot be read is skipped only with `force`. */
  async #latestReadableManifest(force?: boolean): Promise<Manifest | undefined> {
    const { releases } = this.request;
    for (const { id } of releases.notWithdrawn().toSorted((a, b) => compareRank(b, a))) {
      const manifest = await tryRead(() => releases.manifest(id));
      if (!(manifest instanceof Error)) return manifest;
      if (!force && (await releases.hasManifest(id))) {
        const remedy = "Restore it from a backup, or publish with --force to go on without it.";
        throw new DataRaftError("unavailable", manifest.message, remedy);
      }
      this.warnings.push(manifest.message);
    }
    return undefined;
  }

  async #refuseBreakingChange(): Promise<void> {
    const { product, force } = this.request;
    const { contract } = product.definition;
    const current = await this.#latestReadableManifest(force);
    const before = current?.definition.contract;
    if (!before || majorOf(contract.version) > majorOf(before.version)) return;
    const breaking = contractChanges(before, contract).filter(({ severity }) => severity === "breaking");
    if (!breaking.length) return;
    const changes = list(breaking.map((change) => `${change.field} ${change.message}`));
    const message = `The contract has breaking changes compared with ${current.release} (${before.version}): ${changes}.`;
    const owner = contract.inferred ? "the product's" : "its";
    const remedy = `If this is intended, set ${owner} version to ${majorOf(before.version) + 1}.0.0. \`dataraft impact ${product.id}\` shows who is affected.`;
    throw new DataRaftError("refused", message, remedy);
  }

  #isIntact(id: string, { status, message }: Integrity): boolean {
    if (status !== "verified" && status !== "pruned") this.warnings.push(`The release ${id} is ${status}: ${message}.`);
    return status === "verified";
  }

  /** The current release, if it has this delivery and was computed as the spec says. Only that delivery is hashed. */
  async #findCachedDelivery(): Promise<Manifest | undefined> {
    const { releases, product, sources } = this.request;
    const { businessDate, signal } = this.context;
    const { sets, deliveries } = await sources.stored.standing(this.context, product.id);
    const [manifest, delivery] = [sets.at(-1)?.manifest, deliveries.find(({ date }) => date === businessDate)];
    if (!manifest || !delivery || !hasSameLogic(manifest.definition, product.definition)) return undefined;
    if (delivery.fingerprint !== (await this.#fingerprint())) return undefined;
    const { release, files } = manifest;
    const checks = [
      await checkIntegrity(releases, assertPresent(releases.find(release)), signal, "manifest"),
      await checkFiles(releases, release, delivery.files, { signal }),
      await checkFiles(releases, release, files, { signal, bySize: !isComputed(assertPresent(product.strategy)) }),
    ];
    return checks.every((integrity) => this.#isIntact(release, integrity)) ? manifest : undefined;
  }

  /** The intact release that already holds what publishing would give. */
  async #findCached(): Promise<Manifest | undefined> {
    const { releases, product } = this.request;
    if (product.strategy) return this.#findCachedDelivery();
    const entry = releases.ofDate(this.context.businessDate).at(-1);
    if (!entry) return undefined;
    const [integrity, fingerprint] = await Promise.all([
      checkIntegrity(releases, entry, this.context.signal),
      this.#fingerprint(),
    ]);
    const manifest = this.#isIntact(entry.id, integrity) ? await releases.manifest(entry.id) : undefined;
    return manifest?.fingerprint === fingerprint ? manifest : undefined;
  }

  /** A source without a date has today's rows, and those must not silently become another date's. */
  async #refuseOtherSource(): Promise<void> {
    const { releases, project, sources, product } = this.request;
    const { businessDate } = this.context;
    const before = releases.notWithdrawn().findLast(({ deliveredDate }) => deliveredDate === businessDate);
    const source = await tryRead(() => mainSourceOf(this.context, project.graph, sources, product.id));
    if (!source || source instanceof Error || source.isDated || source.isDateInSql || source.isStored) return;
    if (!before?.sourceHash || before.sourceHash === source.hash) return;
    const message = `${list(source.paths)} has changed since ${businessDate} was published, and its path has no date.`;
    const remedy = `Run \`dataraft publish ${product.id} --business-date ${businessDate}\`, with --source if that date had other rows.`;
    throw new DataRaftError("refused", message, remedy);
  }

  /** Keeps the next scheduled job from undoing a rollback, on that date or, with the same input, on a later one. */
  async #refuseWithdrawn(): Promise<void> {
    const { releases, project, product, fingerprints } = this.request;
    if (!releases.withdrawals().size) return;
    const fingerprint = await this.#fingerprint();
    if (!fingerprint) return;
    const isSame = async (manifest: Manifest | Error | undefined): Promise<boolean> =>
      manifest !== undefined &&
      !(manifest instanceof Error) &&
      (manifest.fingerprint === fingerprint || fingerprints.hasSameOrigin(this.context, manifest));
    const isEveryDate =
      !isDated(project.graph, product.id) && !(await isSame(await this.#latestReadableManifest(true)));
    const match = await findAsync(releases.withdrawals().values(), async (withdrawal) => {
      const { release, at } = withdrawal;
      const entry = releases.find(release);
      if (!isEveryDate && entry?.deliveredDate !== this.context.businessDate) return false;
      // Such a release was withdrawn because of its date, and not because of its rows.
      if (entry && (await isInFuture(releases, entry, project.settings.timezone, new Date(at)))) return false;
      return withdrawal.fingerprint === fingerprint || isSame(await tryRead(() => releases.manifest(release)));
    });
    if (!match) return;
    const message = `This would be the same as ${match.release}, which ${match.by} withdrew by a rollback to ${match.to}.`;
    const remedy = "Correct the delivery or the spec, or publish with --force if that release was correct.";
    throw new DataRaftError("refused", message, remedy);
  }

  /** Throws a refusal, or returns the release that makes a new one unnecessary. */
  async decide(): Promise<Manifest | undefined> {
    const { project, sources, product, releases, force, allowFuture, isRefresh } = this.request;
    if (!allowFuture) await refuseFutureRelease(releases, project.settings.timezone, this.context.businessDate);
    if ((await lifecycleState(releases)) === "retired") {
      const remedy = "Remove its outputs, or take it out of this job.";
      throw new DataRaftError("refused", `${product.id} is retired, so it cannot be published.`, remedy);
    }
    await this.#refuseBreakingChange();
    if (isRefresh) await this.#refuseOtherSource();
    if (force) return undefined;
    const cached = await this.#findCached();
    if (!cached) {
      const needed = project.graph.needed([product.id], sources.stored.isUnbuilt, sources.leftOut);
      const leftOut = new Map([...sources.leftOut].filter(([id]) => needed.has(id)));
      await refuseLostMembers(product, releases, this.context.businessDate, leftOut);
      await this.#refuseWithdrawn();
    }
    return cached;
  }
}

export async function planProduct(context: RunContext, request: PlanRequest): Promise<ProductPlan> {
  const planner = new Planner(context, request);
  try {
    const cached = await planner.decide();
    return { action: cached ? "reuse" : "build", cached, warnings: planner.warnings };
  } catch (error) {
    return { action: "refuse", warnings: planner.warnings, error: problemOrInterruption(context, error) };
  }
}
