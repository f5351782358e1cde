// Builds and checks a set of products, each once. A product that fails stops only those that depend on it.
import { assertPresent, MissingSource } from "../../base/errors.js";
import { foldName } from "../../base/words.js";
import { referenceCheck } from "../../compile/column-checks.js";
import type { StoredFlow } from "../../compile/flow.js";
import type { AcceptedRows } from "../../engines/backend.js";
import { Origins } from "../../engines/origins.js";
import { inputsOf, membersLeftOut, referencedProducts } from "../../graph/dependencies.js";
import { decidePolicies, type Project } from "../../project/project.js";
import type { Product } from "../../spec/definitions.js";
import { ResultCache } from "../../storage/local/result-cache.js";
import type { ProductReport } from "../../store/records/run-report.js";
import { type AcceptRequest, acceptancesOf } from "../plan/accept.js";
import type { Fingerprints } from "../plan/fingerprint.js";
import { lifecycleWarnings } from "../plan/lifecycle-warnings.js";
import type { Sources } from "../plan/sources.js";
import { problemOrInterruption, type RunContext } from "../shared/context.js";
import { notBuilt, validationOf } from "../shared/report.js";
import type { BuildResult } from "../shared/results.js";
import { AcceptedTables } from "./accepted-tables.js";
import { AnomalyChecks, type StatisticsUse } from "./anomaly-checks.js";
import { CheckRunner, NeedsOrigins } from "./check-runner.js";
import type { Build } from "./context.js";
import { buildProduct } from "./product.js";
import { Reuse } from "./reuse/reuse.js";
import { releasesAllRows, StreamedRelease } from "./streamed-release.js";

export interface BuildRequest extends Pick<Build, "force"> {
  project: Project;
  sources: Sources;
  fingerprints: Fingerprints;
  accept?: AcceptRequest;
  /** These are built, with all that they need. */
  targets: readonly string[];
  /** The targets whose rows the caller will read. */
  wanted: readonly string[];
  /** The caller reads the whole tables of those that are incremental, and not only their deliveries. */
  wantsTables?: boolean;
  /** These are not built, and what depends on them is skipped. The values are the products that caused each refusal. */
  refused?: ReadonlyMap<string, readonly string[]>;
  /** Without it, no delivery is measured or checked for anomalies. */
  statistics?: StatisticsUse;
  /** The wanted products get releases. */
  isPublication?: boolean;
  /** Gets each result as soon as it is known, and again at the end. The returned report is shown as progress. */
  onResult?(id: string, result: BuildResult | undefined): ProductReport;
}

export interface Built {
  /** In build order. Refused products have none. */
  readonly results: ReadonlyMap<string, BuildResult>;
  /** The rows of the wanted products that passed their checks. */
  readonly accepted: ReadonlyMap<string, AcceptedRows>;
  /** The same products, as another product would read them. Complete only with `wantsTables`. */
  readonly tables: ReadonlyMap<string, StoredFlow>;
  /** The checksums that are known already. */
  readonly checksums: ReadonlyMap<string, string | undefined>;
}

class GraphBuild {
  readonly #origins = new Origins();
  readonly #results = new Map<string, BuildResult>();
  readonly #accepted: AcceptedTables;
  readonly #builds: Build[] = [];
  readonly #anomalies?: AnomalyChecks;
  #reuse?: Reuse;
  /** The products to build, in order. */
  readonly #order: string[];

  constructor(
    private readonly context: RunContext,
    private readonly request: BuildRequest,
  ) {
    const { project, targets, statistics, fingerprints, wanted, wantsTables } = request;
    this.#anomalies = statistics && new AnomalyChecks(context, project.graph, targets, statistics);
    const { graph } = project;
    const { isUnbuilt } = request.sources.stored;
    this.#order = graph.ordered(graph.needed(targets, isUnbuilt)).filter((id) => !isUnbuilt(id));
    const isRead = (id: string): boolean =>
      (wantsTables && wanted.includes(id)) || this.#order.some((other) => graph.tablesRead(other).includes(id));
    this.#accepted = new AcceptedTables(context, fingerprints, isRead);
  }

  /** The products that first failed, among these and what they depend on. */
  #rootCauses(ids: readonly string[]): string[] {
    const causes = ids.flatMap((id) => {
      const result = this.#results.get(id);
      if (result?.status === "completed" || this.request.sources.stored.isUnbuilt(id)) return [];
      return result?.status === "skipped" ? result.blocked_by : (this.request.refused?.get(id) ?? id);
    });
    return [...new Set(causes)].sort();
  }

  /** These, without the members that the product is built without. */
  #used(id: string, others: readonly string[]): string[] {
    return others.filter((other) => !this.request.sources.leftOut.get(id)?.includes(other));
  }

  #failed({ checker }: Build, thrown: unknown): BuildResult {
    this.context.signal?.throwIfAborted();
    const error = problemOrInterruption(this.context, thrown);
    const status = thrown instanceof MissingSource ? "missing" : error.kind === "refused" ? "blocked" : "error";
    return { ...notBuilt(status), ...checker.findings, error };
  }

  #checked({ checker, product }: Build): BuildResult {
    const flow = checker.blocked ? undefined : this.#accepted.deliveries.get(product.id);
    const { findings } = checker;
    const validation = validationOf(findings.checks);
    const statistics = this.#anomalies?.statisticsOf(product.id);
    return {
      ...notBuilt(flow ? "completed" : "blocked"),
      ...findings,
      validation,
      rows: flow?.rows ?? null,
      statistics,
      reused_from: this.#reuse?.found.get(product.id)?.saved.run_id,
    };
  }

  async #acceptRows(build: Build): Promise<void> {
    const { product, checker, project, sources } = build;
    for (const id of this.#used(product.id, project.graph.tablesRead(product.id))) {
      checker.warn(...[sources.stored.deferral(id)?.warnings.get(id) ?? []].flat());
      await this.#accepted.loadIfUnbuilt(build, id);
      if (project.graph.parents(product.id).includes(id))
        build.tables.set(foldName(id), assertPresent(this.#accepted.tables.get(id)));
    }
    const flow = await buildProduct(build, this.#reuse, this.#anomalies);
    if (!flow) return;
    await this.#anomalies?.run(build, flow, this.#reuse?.found.get(product.id)?.saved.statistics);
    await this.#accepted.add(build, flow);
  }

  /** How the product's rows get into its release, if it gets one. */
  #releasing(product: Product, needsOrigins: boolean): Pick<Build, "isOnlyReleased" | "streamed"> {
    const { project, sources, wanted } = this.request;
    if (!this.#writesFiles() || !wanted.includes(product.id)) return {};
    const isRead = this.#order.some((other) => project.graph.parents(other).includes(product.id));
    const isCheckedLater = isRead || referencedProducts(product).some((other) => !this.#accepted.tables.has(other));
    const streamed = releasesAllRows(product)
      ? new StreamedRelease(this.context, sources, product, needsOrigins || isCheckedLater)
      : undefined;
    return { isOnlyReleased: !isRead, streamed };
  }

  async #buildOne(id: string, needsOrigins = false): Promise<BuildResult> {
    const { context } = this;
    const { project, sources, fingerprints, accept, force, refused } = this.request;
    if (decidePolicies(project, id, ["validate"]).some(({ decision }) => decision === "block"))
      return notBuilt("blocked");
    const product = project.graph.product(id);
    const hasFailed = (other: string): boolean =>
      refused?.has(other) || (this.#results.get(other)?.status ?? "completed") !== "completed";
    // A member whose reference has failed is skipped only at the end, so what it needs counts too.
    const leftOut = membersLeftOut(product, (member) =>
      [...project.graph.needed([member], sources.stored.isUnbuilt, sources.leftOut)].some(hasFailed),
    );
    if (leftOut.length) sources.leftOut.set(id, leftOut);
    else sources.leftOut.delete(id);
    const blocked_by = this.#rootCauses(this.#used(id, project.graph.parents(id)));
    if (blocked_by.length) return { ...notBuilt("skipped"), blocked_by };

    const tables = new Map<string, StoredFlow>();
    const [origins, accepted, engine] = [this.#origins, this.#accepted.tables, context.backend.engine];
    const acceptances = await acceptancesOf(context, fingerprints, product, accept);
    const checker = new CheckRunner(context, origins, tables, id, acceptances);
    const build: Build = {
      context,
      engine,
      project,
      sources,
      origins,
      accepted,
      deliveries: this.#accepted.deliveries,
      hasFailed,
      product,
      tables,
      checker,
      deferred: [],
      force,
      ...this.#releasing(product, needsOrigins),
    };
    this.#builds.push(build);
    try {
      checker.warn(...(await lifecycleWarnings(context.store, project.graph, id)));
      for (const input of inputsOf(product)) if (input.kind === "data") await sources.open(context, input);
      // If a file changed while it was read, that explains the failure better than the error does.
      await this.#acceptRows(build).catch((error: unknown) =>
        fingerprints.evidence(context, id).then(() => Promise.reject(error)),
      );
      return this.#checked(build);
    } catch (error) {
      if (error instanceof NeedsOrigins) {
        this.#builds.pop();
        return this.#buildOne(id, true);
      }
      // If the run was interrupted, its report still shows how far this product got.
      this.#results.set(id, { ...notBuilt("error"), ...checker.findings });
      return this.#failed(build, error);
    }
  }

  /** Runs the checks that need the whole build: references to later products, and that no input changed. */
  async #finish(build: Build): Promise<BuildResult> {
    const { product, checker, deferred } = build;
    try {
      for (const { flow, column, scope } of deferred) {
        const referenced = assertPresent(column.references).product;
        const target =
          this.#accepted.tables.get(referenced) ?? (referenced === product.id && !scope.prefix ? flow : undefined);
        if (target) await checker.run(flow, [referenceCheck(flow, column, target)], scope);
      }
      return { ...this.#checked(build), inputs: await this.request.fingerprints.evidence(this.context, product.id) };
    } catch (error) {
      return this.#failed(build, error);
    }
  }

  /** Skips the products that were accepted but depend on one that failed later. */
  #propagateFailures(): void {
    const { graph } = this.request.project;
    for (let changed = true; changed; ) {
      changed = false;
      for (const [id, result] of this.#results) {
        const blocked_by =
          result.status === "completed"
            ? this.#rootCauses(this.#used(id, [...graph.parents(id), ...graph.referenced(id)]))
            : [];
        if (!blocked_by.length) continue;
        this.#results.set(id, { ...result, status: "skipped", validation: "unvalidated", rows: null, blocked_by });
        changed = true;
      }
    }
  }

  /** Frees the rows that nothing is going to read. */
  async #freeUnusedRows(remaining: readonly string[]): Promise<void> {
    const { project, wanted } = this.request;
    const { graph } = project;
    const deferred = this.#builds.flatMap((build) => build.deferred);
    const read = [...wanted, ...remaining.flatMap((id) => [...graph.parents(id), ...graph.referenced(id)])];
    const referenced = deferred.flatMap(({ column }) => column.references?.product ?? []);
    const unchecked = deferred.map(({ flow }) => flow);
    await this.#accepted.keepOnly([...read, ...referenced], unchecked);
  }

  #writesFiles(): boolean {
    return Boolean(this.request.isPublication) && this.context.backend.keepsFiles;
  }

  async #openReuse(): Promise<Reuse | undefined> {
    const { context } = this;
    const { project, sources, fingerprints, wanted, force } = this.request;
    // A test has a store for pins, and must leave nothing behind.
    if (!this.#writesFiles() || context.settings.cache === false || sources.stored.options.pinStore) return undefined;
    const { measuring } = assertPresent(this.#anomalies);
    const setting = { graph: project.graph, sources, fingerprints, measuring, order: this.#order, wanted };
    return Reuse.open(context, { ...setting, cache: new ResultCache(context.settings) }, force);
  }

  #acceptedRows(id: string, passed: readonly string[]): AcceptedRows {
    const rows = this.#accepted.rowsOf(this.request.project.graph.product(id), passed);
    const streamed = this.#builds.find(({ product }) => product.id === id)?.streamed;
    return { ...rows, file: this.#reuse?.found.get(id)?.release ?? streamed?.fileOf(rows.flow) };
  }

  async run(): Promise<Built> {
    const { onProgress } = this.context;
    const { wanted, refused, onResult } = this.request;
    const [results, order] = [this.#results, this.#order];
    onProgress?.({ type: "plan", products: order });
    this.#reuse = await this.#openReuse();
    const started: string[] = [];
    try {
      for (const id of order) {
        started.push(id);
        if (!refused?.has(id)) results.set(id, await this.#buildOne(id));
        const report = onResult?.(id, results.get(id));
        if (report) onProgress?.({ type: "done", report });
        await this.#freeUnusedRows(order.slice(started.length));
      }
      for (const build of this.#builds)
        if (!results.get(build.product.id)?.error) results.set(build.product.id, await this.#finish(build));
      this.#propagateFailures();
    } finally {
      for (const id of started) onResult?.(id, results.get(id));
    }
    await this.#reuse?.save(results);

    const passed = wanted.filter((id) => results.get(id)?.status === "completed");
    const accepted = new Map(passed.map((id) => [id, this.#acceptedRows(id, passed)]));
    const tables = new Map(passed.map((id) => [id, assertPresent(this.#accepted.tables.get(id))]));
    return { results, accepted, tables, checksums: this.#accepted.checksums };
  }
}

export function buildGraph(context: RunContext, request: BuildRequest): Promise<Built> {
  return new GraphBuild(context, request).run();
}
