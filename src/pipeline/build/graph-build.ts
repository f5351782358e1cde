// Builds and checks a set of products, each once. A product that fails stops only those that depend on it.
import { assertPresent, MissingSource } from "../../base/errors.js";
import { foldName } from "../../base/words.js";
import { referenceCheck } from "../../compile/column-checks.js";
import type { StoredFlow } from "../../compile/flow.js";
import type { AcceptedRows, Partitions } from "../../engines/backend.js";
import { Origins } from "../../engines/origins.js";
import { inputsOf } from "../../graph/dependencies.js";
import { decidePolicies, type Project } from "../../project/project.js";
import type { ProductReport } from "../../store/records.js";
import { lifecycleWarnings } from "../plan/lifecycle-warnings.js";
import type { Sources } from "../plan/sources.js";
import { problemOrInterruption, type RunContext } from "../shared/context.js";
import { notBuilt, validationOf } from "../shared/report.js";
import type { BuildResult } from "../shared/results.js";
import { AnomalyChecks, type StatisticsUse } from "./anomaly-checks.js";
import { CheckRunner } from "./check-runner.js";
import type { Build, Overrides } from "./context.js";
import { joinPartitions } from "./partitions.js";
import { buildProduct } from "./product.js";

export interface BuildRequest extends Overrides {
  project: Project;
  sources: Sources;
  /** These are built, with all that they need. */
  targets: readonly string[];
  /** The targets whose rows the caller will read. */
  wanted: readonly string[];
  /** These are not built, and what depends on them is skipped. The values are the products that caused each refusal. */
  refused?: ReadonlyMap<string, readonly string[]>;
  /** Without it, no delivery is measured or checked for anomalies. */
  statistics?: StatisticsUse;
  /** Gets each result as soon as it is known, and again at the end. The returned report is shown as progress. */
  onResult?(id: string, result: BuildResult | undefined): ProductReport;
}

export interface Built {
  /** In build order. Refused products have none. */
  readonly results: ReadonlyMap<string, BuildResult>;
  /** The rows of the wanted products that passed their checks. */
  readonly accepted: ReadonlyMap<string, AcceptedRows>;
}

class GraphBuild {
  readonly #origins = new Origins();
  readonly #results = new Map<string, BuildResult>();
  readonly #accepted = new Map<string, StoredFlow>();
  readonly #partitions = new Map<string, Partitions>();
  readonly #builds: Build[] = [];
  readonly #anomalies?: AnomalyChecks;

  constructor(
    private readonly context: RunContext,
    private readonly request: BuildRequest,
  ) {
    const { project, targets, statistics } = request;
    this.#anomalies = statistics && new AnomalyChecks(context, project.graph, targets, statistics);
  }

  /** The products that first failed, among these and what they depend on. */
  #rootCauses(ids: readonly string[]): string[] {
    const causes = ids.flatMap((id) => {
      const result = this.#results.get(id);
      if (result?.status === "completed") return [];
      return result?.status === "skipped" ? result.blocked_by : (this.request.refused?.get(id) ?? id);
    });
    return [...new Set(causes)].sort();
  }

  #failed({ checker }: Build, thrown: unknown): BuildResult {
    this.context.signal?.throwIfAborted();
    const error = problemOrInterruption(this.context, thrown);
    const status = thrown instanceof MissingSource ? "missing" : error.kind === "refused" ? "blocked" : "error";
    return { ...notBuilt(status), ...checker.findings, error };
  }

  #checked({ checker, product }: Build): BuildResult {
    const flow = checker.blocked ? undefined : this.#accepted.get(product.id);
    const { findings } = checker;
    const validation = validationOf(findings.checks);
    const statistics = this.#anomalies?.statisticsOf(product.id);
    return {
      ...notBuilt(flow ? "completed" : "blocked"),
      ...findings,
      validation,
      rows: flow?.rows ?? null,
      statistics,
    };
  }

  async #acceptRows(build: Build): Promise<void> {
    const { product, checker } = build;
    const flow = await buildProduct(build);
    if (flow) await this.#anomalies?.run(build, flow);
    if (flow && product.partitionBy && this.request.targets.includes(product.id))
      this.#partitions.set(product.id, await joinPartitions(build, flow));
    if (flow && !checker.blocked) this.#accepted.set(product.id, flow);
  }

  async #buildOne(id: string): Promise<BuildResult> {
    const { context } = this;
    const { project, sources, force, afresh } = this.request;
    if (decidePolicies(project, id, ["validate"]).some(({ decision }) => decision === "block"))
      return notBuilt("blocked");
    const product = project.graph.product(id);
    const parents = project.graph.parents(id);
    const blocked_by = this.#rootCauses(parents);
    if (blocked_by.length) return { ...notBuilt("skipped"), blocked_by };

    const tables = new Map(parents.map((parent) => [foldName(parent), assertPresent(this.#accepted.get(parent))]));
    const [origins, accepted, engine] = [this.#origins, this.#accepted, context.backend.engine];
    const checker = new CheckRunner(context, origins, tables, id);
    const build: Build = {
      context,
      engine,
      project,
      sources,
      origins,
      accepted,
      product,
      tables,
      checker,
      deferred: [],
      force,
      afresh,
    };
    this.#builds.push(build);
    try {
      checker.warn(...(await lifecycleWarnings(context.store, project.graph, id)));
      for (const input of inputsOf(product)) if (input.kind === "data") await sources.open(context, input);
      // If a file changed while it was read, that explains the failure better than the error does.
      await this.#acceptRows(build).catch((error: unknown) =>
        sources.evidence(context, id).then(() => Promise.reject(error)),
      );
      return this.#checked(build);
    } catch (error) {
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
          this.#accepted.get(referenced) ?? (referenced === product.id && !scope.prefix ? flow : undefined);
        if (target) await checker.run(flow, [referenceCheck(flow, column, target)], scope);
      }
      return { ...this.#checked(build), inputs: await this.request.sources.evidence(this.context, product.id) };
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
          result.status === "completed" ? this.#rootCauses([...graph.parents(id), ...graph.referenced(id)]) : [];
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
    const kept = new Set([...read, ...deferred.flatMap(({ column }) => column.references?.product ?? [])]);
    const flows = [...kept].flatMap((id) =>
      [this.#accepted.get(id) ?? [], this.#partitions.get(id)?.rewritten ?? []].flat(),
    );
    const queries = [...flows, ...deferred.map(({ flow }) => flow)].map(({ sql }) => sql);
    for (const engine of new Set([this.context.engine, this.context.backend.engine])) await engine.keepOnly(queries);
  }

  async run(): Promise<Built> {
    const { onProgress } = this.context;
    const { project, targets, wanted, refused, onResult } = this.request;
    const results = this.#results;
    const order = project.graph.ordered(project.graph.needed(targets));
    onProgress?.({ type: "plan", products: order });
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

    const passed = wanted.flatMap((id) =>
      results.get(id)?.status === "completed" ? { id, flow: assertPresent(this.#accepted.get(id)) } : [],
    );
    const accepted = passed.map(({ id, flow }): [string, AcceptedRows] => {
      const others = passed.flatMap((other) => (other.id === id ? [] : other.flow.sql));
      return [id, { flow, partitions: this.#partitions.get(id), others }];
    });
    return { results, accepted: new Map(accepted) };
  }
}

export function buildGraph(context: RunContext, request: BuildRequest): Promise<Built> {
  return new GraphBuild(context, request).run();
}
